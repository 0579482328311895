package io.tideline.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.cli.report.Size;
import java.io.BufferedInputStream;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads a small file that people edit. */
public final class TextFile {
    /** One line that is neither blank nor a comment. */
    public record Line(Path file, int number, String text) {
        /** {@code reason} ends the sentence. */
        public CommandFailure refuse(String reason) {
            return new CommandFailure(Exit.USAGE, "Cannot use %s, line %s: %s.".formatted(file, number, reason));
        }
    }

    /** Spaces of every width, and marks that editors do not show, the byte-order mark among them. */
    private static final Pattern INVISIBLE_EDGES =
            Pattern.compile("^[\\s\\h\\p{Cf}]+|(?<![\\s\\h\\p{Cf}])[\\s\\h\\p{Cf}]++$");

    private TextFile() {}

    public static List<Line> read(Path file, int maxBytes) {
        List<String> lines = decode(file, maxBytes).lines().toList();
        return IntStream.range(0, lines.size())
                .mapToObj(index -> new Line(file, index + 1, trim(lines.get(index))))
                .filter(line -> !line.text().isEmpty() && !line.text().startsWith("#"))
                .toList();
    }

    public static String trim(String text) {
        return INVISIBLE_EDGES.matcher(text).replaceAll("");
    }

    private static String decode(Path file, int maxBytes) {
        String notUtf8 = "Cannot read %s: it is not UTF-8 text, so save it as UTF-8.".formatted(file);
        // Buffered, because FileInputStream's own readNBytes may seek, which a pipe refuses.
        try (InputStream in = new BufferedInputStream(new FileInputStream(file.toFile()))) {
            byte[] bytes = in.readNBytes(maxBytes + 1);
            CommandFailure.requireUsage(
                    bytes.length <= maxBytes,
                    "Cannot read %s: it is larger than the %s that such a file may have."
                            .formatted(file, new Size(maxBytes)));
            String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
            CommandFailure.requireUsage(text.indexOf('\0') < 0, notUtf8);
            return text;
        } catch (CharacterCodingException e) {
            throw new CommandFailure(Exit.USAGE, notUtf8);
        } catch (FileNotFoundException e) {
            throw new CommandFailure(Exit.USAGE, "Cannot read " + e.getMessage() + ".");
        } catch (IOException e) {
            throw new CommandFailure(Exit.REFUSED, "Cannot read %s: %s.".formatted(file, e.getMessage()));
        }
    }
}
