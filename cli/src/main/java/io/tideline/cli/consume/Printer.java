package io.tideline.cli.consume;

import io.tideline.cli.report.RecordLine;
import io.tideline.cli.shell.Separator;
import io.tideline.cli.shell.Shell;
import io.tideline.client.ReceivedRecord;
import java.io.ByteArrayOutputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes records to standard output, up to a number of them. */
final class Printer {
    private final Shell shell;
    private final @Nullable Separator separator;
    private long left;

    Printer(Shell shell, @Nullable Separator separator, long maxRecords) {
        this.shell = shell;
        this.separator = separator;
        this.left = maxRecords;
    }

    boolean isDone() {
        return left == 0;
    }

    /** Returns those that it has written. If it throws, none counts as written. */
    List<ReceivedRecord<byte[], byte[]>> print(List<ReceivedRecord<byte[], byte[]>> records) {
        List<ReceivedRecord<byte[], byte[]>> wanted = records.subList(0, (int) Math.min(records.size(), left));
        ByteArrayOutputStream lines = new ByteArrayOutputStream();
        for (ReceivedRecord<byte[], byte[]> record : wanted) {
            if (shell.wantsJson()) {
                lines.writeBytes(RecordLine.of(record));
                continue;
            }
            if (separator != null) {
                lines.writeBytes(orEmpty(record.key()));
                lines.writeBytes(separator.bytes());
            }
            lines.writeBytes(orEmpty(record.value()));
            lines.write('\n');
        }
        shell.write(lines.toByteArray());
        left -= wanted.size();
        return wanted;
    }

    private static byte[] orEmpty(byte @Nullable [] bytes) {
        return bytes == null ? new byte[0] : bytes;
    }
}
