package io.tideline.client.internal.consumer;

import io.tideline.client.ContextualDeserializer;
import io.tideline.client.Deserializer;
import io.tideline.client.Header;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.TopicPartition;
import io.tideline.client.UnreadableRecordException;
import io.tideline.client.internal.WireTypes;
import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.wire.MalformedException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns fetched batches into the records that a poll returns. For the thread that polls. */
final class RecordReader<K, V> {
    private final FetchCursors cursors;
    private final Deserializer<K> keys;
    private final Deserializer<V> values;

    /** Saves each record two type checks that are slow when they fail. */
    private final boolean seeHeaders;

    private final int maxRecords;
    private final int maxBytes;
    private long takenBytes;

    RecordReader(FetchCursors cursors, Deserializer<K> keys, Deserializer<V> values, ConsumerSettings settings) {
        this.cursors = cursors;
        this.keys = keys;
        this.values = values;
        this.seeHeaders = keys instanceof ContextualDeserializer || values instanceof ContextualDeserializer;
        this.maxRecords = settings.maxPollRecords();
        this.maxBytes = settings.fetchBytes();
    }

    /** Throws only if it has taken no record. Otherwise the next call meets the same trouble. */
    List<ReceivedRecord<K, V>> take() {
        List<ReceivedRecord<K, V>> taken = new ArrayList<>();
        takenBytes = 0;
        while (taken.size() < maxRecords && takenBytes < maxBytes) {
            FetchCursors.NextBatch nextBatch = cursors.next(taken.isEmpty());
            if (nextBatch == null) {
                break;
            }
            int before = taken.size();
            UnreadableRecordException unreadable = null;
            long reached;
            try {
                reached = read(nextBatch, taken);
            } catch (UnreadableRecordException e) {
                unreadable = e;
                reached = e.offset();
            } catch (RuntimeException | Error e) {
                if (before == 0) {
                    throw e;
                }
                // The cursors have gone past what was taken before, so that has to be returned.
                taken.subList(before, taken.size()).clear();
                break;
            }
            if (!cursors.advance(nextBatch, reached)) {
                taken.subList(before, taken.size()).clear();
            } else if (unreadable != null && taken.isEmpty()) {
                cursors.onUnreadable(nextBatch);
                throw unreadable;
            } else if (unreadable != null) {
                break;
            }
        }
        return taken;
    }

    /** Returns the offset to go on from. A batch's last offsets can be those of records that compaction has removed. */
    private long read(FetchCursors.NextBatch nextBatch, List<ReceivedRecord<K, V>> into) {
        TopicPartition partition = nextBatch.cursor().partition;
        List<BatchRecord> records;
        try {
            records = nextBatch.fetched().recordsFrom(nextBatch.fromOffset());
        } catch (MalformedException e) {
            if (nextBatch.fromOffset() >= nextBatch.fetched().batch().endOffset()) {
                return nextBatch.fromOffset();
            }
            throw new UnreadableRecordException(
                    partition, nextBatch.fromOffset(), null, String.valueOf(e.getMessage()), e);
        }
        int count = Math.min(records.size(), maxRecords - into.size());

        for (int i = 0; i < count; i++) {
            BatchRecord record = records.get(i);
            takenBytes += lengthOf(record.key()) + lengthOf(record.value());
            List<Header> headers = record.headers().isEmpty()
                    ? List.of()
                    : record.headers().stream().map(WireTypes::fromWire).toList();
            into.add(new ReceivedRecord<>(
                    partition,
                    record.offset(),
                    record.timestamp(),
                    deserialize(keys, record.key(), "key", partition, record, headers),
                    deserialize(values, record.value(), "value", partition, record, headers),
                    headers));
        }
        return count < records.size()
                ? records.get(count).offset()
                : nextBatch.fetched().batch().endOffset();
    }

    private static int lengthOf(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }

    private <T> @Nullable T deserialize(
            Deserializer<T> deserializer,
            byte @Nullable [] bytes,
            String what,
            TopicPartition partition,
            BatchRecord record,
            List<Header> headers) {
        if (bytes == null) {
            return null;
        }
        try {
            return seeHeaders && deserializer instanceof ContextualDeserializer<T> contextual
                    ? contextual.deserialize(partition.topic(), headers, bytes)
                    : deserializer.deserialize(bytes);
        } catch (Exception e) {
            throw new UnreadableRecordException(
                    partition,
                    record.offset(),
                    new ReceivedRecord<>(
                            partition, record.offset(), record.timestamp(), record.key(), record.value(), headers),
                    "its %s cannot be deserialized (%s)".formatted(what, e),
                    e);
        }
    }
}
