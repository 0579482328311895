package io.tideline.cli.consume;

import io.tideline.cli.report.RecordLine;
import io.tideline.cli.shell.Separator;
import io.tideline.client.ReceivedRecord;
import java.io.ByteArrayOutputStream;
import org.jspecify.annotations.Nullable;

/** How a record is printed. */
interface LineFormat {
    /** With its line break. */
    void write(ReceivedRecord<byte[], byte[]> record, ByteArrayOutputStream out);

    static LineFormat json() {
        return (record, out) -> out.writeBytes(RecordLine.of(record));
    }

    /** The value, after the key if there is a separator. */
    static LineFormat plain(@Nullable Separator separator) {
        return (record, out) -> {
            if (separator != null) {
                out.writeBytes(orEmpty(record.key()));
                out.writeBytes(separator.bytes());
            }
            out.writeBytes(orEmpty(record.value()));
            out.write('\n');
        };
    }

    static byte[] orEmpty(byte @Nullable [] bytes) {
        return bytes == null ? new byte[0] : bytes;
    }
}
