package io.tideline.cli.produce;

import io.tideline.cli.shell.Separator;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** How a line of the input is parsed into a record. */
interface LineSyntax {
    /** Null for a line that is skipped. */
    @Nullable
    InputRecord parse(byte[] line) throws BadLine;

    default int maxLineBytes() {
        return Lines.MAX_LINE_BYTES;
    }

    static LineSyntax values() {
        return line -> InputRecord.of(null, line);
    }

    static LineSyntax tombstones() {
        return line -> line.length == 0 ? null : InputRecord.of(line, null);
    }

    static LineSyntax keysAndValues(Separator separator) {
        return line -> {
            if (line.length == 0) {
                return null;
            }
            int keyEnd = separator.indexIn(line);
            if (keyEnd < 0) {
                throw new BadLine("It has no key separator.");
            }
            return InputRecord.of(
                    Arrays.copyOf(line, keyEnd), Arrays.copyOfRange(line, keyEnd + separator.length(), line.length));
        };
    }
}
