package io.tideline.protocol.consumer;

import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.MessageWriter;
import io.tideline.protocol.wire.Versioned;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a consumer sends with its JoinGroup. Fields that its version lacks have their defaults.
 *
 * @param userData opaque data of its assignor
 * @param owned the partitions that it has owned since {@code generation}
 */
public record ConsumerSubscription(
        int version,
        List<String> topics,
        @Nullable ByteBuffer userData,
        List<TopicPartitions> owned,
        int generation,
        @Nullable String rack) {
    public static final int FIRST_VERSION_WITH_GENERATION = 2;

    private static final int FIRST_VERSION_WITH_OWNED = 1;
    private static final int FIRST_VERSION_WITH_RACK = 3;

    /** Throws {@link MalformedException}. A later version is read as the newest that is known, whose fields it begins with. */
    public static ConsumerSubscription read(ByteBuffer bytes) {
        MessageReader in = Versioned.open(bytes);
        return new ConsumerSubscription(
                Math.min(in.version(), ConsumerProtocol.NEWEST_VERSION),
                in.readArray(MessageReader::readString),
                in.readNullableBytes(),
                in.version() >= FIRST_VERSION_WITH_OWNED ? TopicPartitions.readAll(in) : List.of(),
                in.version() >= FIRST_VERSION_WITH_GENERATION ? in.readInt32() : ConsumerProtocol.NO_GENERATION,
                // A member that leaves its rack out still gets its share.
                in.version() >= FIRST_VERSION_WITH_RACK && in.remaining() > 0 ? in.readNullableString() : null);
    }

    /** The first field alone, whatever follows it. */
    static List<String> readTopics(ByteBuffer bytes) {
        return Versioned.open(bytes).readArray(MessageReader::readString);
    }

    public ConsumerSubscription withoutUserData() {
        return new ConsumerSubscription(version, topics, null, owned, generation, rack);
    }

    public ByteBuffer write() {
        return ByteBuffer.wrap(Versioned.write(version, out -> {
            out.writeArray(topics, MessageWriter::writeString);
            out.writeNullableBytes(userData);
            if (version >= FIRST_VERSION_WITH_OWNED) {
                TopicPartitions.writeAll(out, owned);
            }
            if (version >= FIRST_VERSION_WITH_GENERATION) {
                out.writeInt32(generation);
            }
            if (version >= FIRST_VERSION_WITH_RACK) {
                out.writeNullableString(rack);
            }
        }));
    }
}
