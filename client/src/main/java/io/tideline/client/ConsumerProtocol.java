package io.tideline.client;

import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.MessageWriter;
import io.tideline.protocol.wire.Versioned;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The bytes in which the members of a group, ours and Kafka's, tell each other subscriptions and assignments. */
final class ConsumerProtocol {
    static final String TYPE = "consumer";
    static final int NO_GENERATION = -1;

    private static final int VERSION = 3;

    private ConsumerProtocol() {}

    static ByteBuffer writeSubscription(
            Assignor assignor, Set<String> topics, Set<TopicPartition> owned, int generation, @Nullable String rack) {
        return ByteBuffer.wrap(Versioned.write(VERSION, out -> {
            out.writeArray(topics.stream().sorted().toList(), MessageWriter::writeString);
            // Where a leader that knows only version 1 looks for the generation.
            out.writeNullableBytes(
                    assignor == Assignor.COOPERATIVE_STICKY
                            ? ByteBuffer.allocate(Integer.BYTES).putInt(0, generation)
                            : null);
            writePartitions(out, owned);
            out.writeInt32(generation);
            out.writeNullableString(rack);
        }));
    }

    /** One that cannot be read asks for nothing, so that a strange member does not stop the others. */
    static Subscriber readSubscription(String memberId, @Nullable String instanceId, ByteBuffer bytes) {
        try {
            MessageReader in = Versioned.open(bytes);
            Set<String> topics = Set.copyOf(in.readArray(MessageReader::readString));
            ByteBuffer userData = in.readNullableBytes();
            Set<TopicPartition> owned = in.version() >= 1 ? readPartitions(in) : Set.of();
            int generation = in.version() >= 2
                    ? in.readInt32()
                    : userData != null && userData.remaining() == Integer.BYTES ? userData.getInt() : NO_GENERATION;
            return new Subscriber(memberId, instanceId, topics, owned, generation);
        } catch (MalformedException e) {
            return new Subscriber(memberId, instanceId, Set.of(), Set.of(), NO_GENERATION);
        }
    }

    static ByteBuffer writeAssignment(Collection<TopicPartition> partitions) {
        return ByteBuffer.wrap(Versioned.write(VERSION, out -> {
            writePartitions(out, partitions);
            out.writeNullableBytes(null);
        }));
    }

    /** Throws {@link MalformedException}. A member that was given nothing gets no bytes. */
    static Set<TopicPartition> readAssignment(ByteBuffer bytes) {
        return bytes.hasRemaining() ? readPartitions(Versioned.open(bytes)) : Set.of();
    }

    private static void writePartitions(MessageWriter writer, Collection<TopicPartition> partitions) {
        writer.writeArray(ByTopic.indexes(new TreeSet<>(partitions), Map::entry), (out, topic) -> {
            out.writeString(topic.getKey());
            out.writeArray(topic.getValue(), MessageWriter::writeInt32);
        });
    }

    private static Set<TopicPartition> readPartitions(MessageReader reader) {
        return reader
                .readArray(in -> {
                    String topic = in.readString();
                    return in.readArray(MessageReader::readInt32).stream()
                            .filter(index -> index >= 0)
                            .map(index -> new TopicPartition(topic, index));
                })
                .stream()
                .flatMap(partitions -> partitions)
                .collect(Collectors.toCollection(TreeSet::new));
    }
}
