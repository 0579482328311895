package io.tideline.protocol.consumer;

import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.MessageWriter;
import java.util.List;

/** Some of one topic's partitions, as a subscription or an assignment lists them. */
public record TopicPartitions(String topic, List<Integer> indexes) {
    static List<TopicPartitions> readAll(MessageReader in) {
        return in.readArray(
                entry -> new TopicPartitions(entry.readString(), entry.readArray(MessageReader::readInt32)));
    }

    static void writeAll(MessageWriter out, List<TopicPartitions> all) {
        out.writeArray(all, (entry, one) -> {
            entry.writeString(one.topic);
            entry.writeArray(one.indexes, MessageWriter::writeInt32);
        });
    }
}
