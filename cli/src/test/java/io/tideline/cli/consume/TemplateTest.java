package io.tideline.cli.consume;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.client.Header;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.TopicPartition;
import java.io.ByteArrayOutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

class TemplateTest {
    private static final ReceivedRecord<byte[], byte[]> RECORD = new ReceivedRecord<>(
            new TopicPartition("orders", 2),
            17,
            1000,
            null,
            "ÿ %{key} \\t".getBytes(ISO_8859_1),
            List.of(Header.of("a", "1"), new Header("b", null), Header.of("a", "2")));

    @Test
    void fieldsAreFilledIn() {
        assertThat(print("%{topic}/%{partition}@%{offset} %{timestamp} %{time} [%{key}%{keyBase64}]"))
                .isEqualTo("orders/2@17 1000 1970-01-01T00:00:01.000Z []\n");
        assertThat(print("%{headers};%{header:a};%{header:b};%{header:c}")).isEqualTo("a=1,b,a=2;2;;\n");
    }

    @Test
    void escapesCountInTheTemplateAndNotInTheRecord() {
        assertThat(print("{100%%}\\t\\\\n\\n%{value}|%{valueBase64}"))
                .isEqualTo("{100%}\t\\n\nÿ %{key} \\t|/yAle2tleX0gXHQ=\n");
    }

    private static String print(String template) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        new Template(template).write(RECORD, out);
        return out.toString(ISO_8859_1);
    }
}
