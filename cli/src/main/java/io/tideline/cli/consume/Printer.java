package io.tideline.cli.consume;

import io.tideline.cli.shell.Shell;
import io.tideline.client.ReceivedRecord;
import java.io.ByteArrayOutputStream;
import java.util.List;

/** Writes records to standard output, up to a number of them. */
final class Printer implements RecordSink {
    private final Shell shell;
    private final LineFormat format;
    private long left;

    Printer(Shell shell, LineFormat format, long maxRecords) {
        this.shell = shell;
        this.format = format;
        this.left = maxRecords;
    }

    @Override
    public boolean isFull() {
        return left == 0;
    }

    @Override
    public List<ReceivedRecord<byte[], byte[]>> take(List<ReceivedRecord<byte[], byte[]>> records) {
        List<ReceivedRecord<byte[], byte[]>> wanted = records.subList(0, (int) Math.min(records.size(), left));
        ByteArrayOutputStream lines = new ByteArrayOutputStream();
        wanted.forEach(record -> format.write(record, lines));
        shell.write(lines.toByteArray());
        left -= wanted.size();
        return wanted;
    }
}
