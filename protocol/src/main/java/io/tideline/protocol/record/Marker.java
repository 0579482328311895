package io.tideline.protocol.record;

import io.tideline.protocol.wire.MalformedException;
import java.nio.ByteBuffer;
import java.util.List;

/**
 * A transaction marker: the control batch that commits or aborts a transaction in one partition.
 *
 * @param serial counts the transactions of one producer, so that a marker which arrives twice ends only one. It is
 *     stored in a record header, and is 0 in a marker of Kafka's.
 */
public record Marker(long producerId, short producerEpoch, boolean commits, int coordinatorEpoch, long serial) {
    private static final String SERIAL_HEADER = "tideline.serial";
    private static final short VERSION = 0;
    private static final short ABORT = 0;
    private static final short COMMIT = 1;

    /**
     * The coordinator epoch of a marker that a partition's leader writes by itself. Such a marker does not advance the
     * serial.
     */
    public static final int NO_COORDINATOR = -1;

    /** Throws {@link MalformedException} if the control batch is no marker. */
    public static Marker of(RecordBatch control) {
        List<BatchRecord> records = control.records();
        byte[] key = records.isEmpty() ? null : records.get(0).key();
        byte[] value = records.isEmpty() ? null : records.get(0).value();
        if (key == null
                || key.length < 2 * Short.BYTES
                || value == null
                || value.length < Short.BYTES + Integer.BYTES) {
            throw new MalformedException("a control batch holds no marker");
        }
        long serial = 0;
        for (RecordHeader header : records.get(0).headers()) {
            if (header.key().equals(SERIAL_HEADER) && header.value() != null && header.value().length == Long.BYTES) {
                serial = ByteBuffer.wrap(header.value()).getLong();
            }
        }
        return new Marker(
                control.producerId(),
                control.producerEpoch(),
                ByteBuffer.wrap(key).getShort(Short.BYTES) == COMMIT,
                ByteBuffer.wrap(value).getInt(Short.BYTES),
                serial);
    }

    public RecordBatch toBatch(long timestamp) {
        RecordBatch batch = new RecordBatchBuilder()
                .producer(producerId, producerEpoch, -1)
                .add(
                        timestamp,
                        ByteBuffer.allocate(2 * Short.BYTES)
                                .putShort(VERSION)
                                .putShort(commits ? COMMIT : ABORT)
                                .array(),
                        ByteBuffer.allocate(Short.BYTES + Integer.BYTES)
                                .putShort(VERSION)
                                .putInt(coordinatorEpoch)
                                .array(),
                        List.of(new RecordHeader(
                                SERIAL_HEADER,
                                ByteBuffer.allocate(Long.BYTES).putLong(serial).array())))
                .build();
        batch.stampControl();
        return batch;
    }
}
