package io.tideline.broker.api.group;

import io.tideline.coordinator.group.state.ConsumerProtocol;
import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.MessageWriter;
import io.tideline.protocol.wire.Versioned;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Makes a consumer's subscription and assignment fit for a caller who may know only of some topics. They are written anew
 * from the fields that are understood, since an assignor's user data, or a field of a later version, may name any topic.
 * Each method returns nothing if the bytes cannot be read, or name a topic that is hidden.
 */
public final class MemberRedaction {
    private static final int FIRST_VERSION_WITH_OWNED = 1;
    private static final int FIRST_VERSION_WITH_GENERATION = 2;
    private static final int FIRST_VERSION_WITH_RACK = 3;
    private static final int NEWEST_VERSION = 3;

    private record Partitions(String topic, List<Integer> indexes) {}

    private final Predicate<String> visibleTopics;

    public MemberRedaction(Predicate<String> visibleTopics) {
        this.visibleTopics = visibleTopics;
    }

    public Optional<ByteBuffer> ofSubscription(ByteBuffer subscription) {
        return rewrite(subscription, in -> {
            List<String> topics = in.readArray(MessageReader::readString);
            in.readNullableBytes();
            List<Partitions> owned = in.version() >= FIRST_VERSION_WITH_OWNED ? readPartitions(in) : List.of();
            int generation = in.version() >= FIRST_VERSION_WITH_GENERATION ? in.readInt32() : -1;
            String rack = in.version() >= FIRST_VERSION_WITH_RACK ? in.readNullableString() : null;
            if (topics.size() > ConsumerProtocol.MAX_TOPICS
                    || !topics.stream().allMatch(visibleTopics)
                    || !areVisible(owned)) {
                return Optional.empty();
            }
            return Optional.of(Versioned.write(Math.min(in.version(), NEWEST_VERSION), out -> {
                out.writeArray(topics, MessageWriter::writeString);
                out.writeNullableBytes(null);
                if (out.version() >= FIRST_VERSION_WITH_OWNED) {
                    write(out, owned);
                }
                if (out.version() >= FIRST_VERSION_WITH_GENERATION) {
                    out.writeInt32(generation);
                }
                if (out.version() >= FIRST_VERSION_WITH_RACK) {
                    out.writeNullableString(rack);
                }
            }));
        });
    }

    public Optional<ByteBuffer> ofAssignment(ByteBuffer assignment) {
        return rewrite(
                assignment,
                in -> Optional.of(readPartitions(in))
                        .filter(this::areVisible)
                        .map(assigned -> Versioned.write(Math.min(in.version(), NEWEST_VERSION), out -> {
                            write(out, assigned);
                            out.writeNullableBytes(null);
                        })));
    }

    private boolean areVisible(List<Partitions> partitions) {
        return partitions.stream().map(Partitions::topic).distinct().allMatch(visibleTopics);
    }

    /** A member has no bytes while its group is between rounds. */
    private static Optional<ByteBuffer> rewrite(ByteBuffer bytes, Function<MessageReader, Optional<byte[]>> fields) {
        return bytes.hasRemaining()
                ? ConsumerProtocol.read(bytes, fields).flatMap(written -> written.map(ByteBuffer::wrap))
                : Optional.of(bytes);
    }

    private static List<Partitions> readPartitions(MessageReader in) {
        return in.readArray(entry -> new Partitions(entry.readString(), entry.readArray(MessageReader::readInt32)));
    }

    private static void write(MessageWriter out, List<Partitions> partitions) {
        out.writeArray(partitions, (entry, one) -> {
            entry.writeString(one.topic());
            entry.writeArray(one.indexes(), MessageWriter::writeInt32);
        });
    }
}
