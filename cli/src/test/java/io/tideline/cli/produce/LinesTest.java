package io.tideline.cli.produce;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.cli.shell.CommandFailure;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LinesTest {
    @ParameterizedTest
    @ValueSource(strings = {"é\n\nb\n", "é\n\nb", "é\r\n\r\nb\r\n", "\uFEFFé\r\n\nb"})
    void fileGivesTheSameLinesHoweverItWasSavedOrArrives(String saved) throws IOException {
        InputStream byteByByte = new ByteArrayInputStream(saved.getBytes(UTF_8)) {
            @Override
            public synchronized int read(byte[] into, int at, int length) {
                return super.read(into, at, 1);
            }
        };

        assertThat(linesOf(new ByteArrayInputStream(saved.getBytes(UTF_8)))).containsExactly("é", "", "b");
        assertThat(linesOf(byteByByte)).containsExactly("é", "", "b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\uFEFF"})
    void emptyFileHasNoLine(String saved) throws IOException {
        assertThat(linesOf(new ByteArrayInputStream(saved.getBytes(UTF_8)))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "UTF-16LE,'\uFEFFa\r\nb',UTF-16",
        "UTF-16BE,'\uFEFF日\nb',UTF-16",
        "UTF-16LE,\uFEFFa,UTF-16",
        "UTF-8,'a\rb\r',CR alone"
    })
    void fileWhoseLinesWouldComeOutWrongIsRefused(String charset, String saved, String cause) {
        assertThatThrownBy(() -> linesOf(new ByteArrayInputStream(saved.getBytes(Charset.forName(charset)))))
                .isInstanceOf(CommandFailure.class)
                .hasMessageContaining(cause);
    }

    @Test
    void endlessLineIsCutShortAndTheNextIsWhole() throws IOException {
        byte[] bytes = new byte[2 * Lines.MAX_LINE_BYTES];
        bytes[bytes.length - 2] = '\n';
        Lines lines = new Lines(new ByteArrayInputStream(bytes), Lines.MAX_LINE_BYTES);

        assertThat(lines.next().length).isBetween(Lines.MAX_LINE_BYTES + 1, Lines.MAX_LINE_BYTES + (1 << 20));
        assertThat(lines.next()).hasSize(1);
        assertThat(lines.number()).isEqualTo(2);
        assertThat(lines.bytesRead()).isEqualTo(bytes.length);
    }

    private static List<String> linesOf(InputStream in) throws IOException {
        Lines lines = new Lines(in, Lines.MAX_LINE_BYTES);
        List<String> found = new ArrayList<>();
        for (byte[] line = lines.next(); line != null; line = lines.next()) {
            found.add(new String(line, UTF_8));
        }
        return found;
    }
}
