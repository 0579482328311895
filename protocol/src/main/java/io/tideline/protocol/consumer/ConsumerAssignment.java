package io.tideline.protocol.consumer;

import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.Versioned;
import java.nio.ByteBuffer;
import java.util.List;

/** What a group's leader gives one consumer through SyncGroup. An assignor's user data is neither read nor written. */
public record ConsumerAssignment(int version, List<TopicPartitions> partitions) {
    /** Throws {@link MalformedException}. A later version is read as the newest that is known, whose fields it begins with. */
    public static ConsumerAssignment read(ByteBuffer bytes) {
        MessageReader in = Versioned.open(bytes);
        return new ConsumerAssignment(
                Math.min(in.version(), ConsumerProtocol.NEWEST_VERSION), TopicPartitions.readAll(in));
    }

    public ByteBuffer write() {
        return ByteBuffer.wrap(Versioned.write(version, out -> {
            TopicPartitions.writeAll(out, partitions);
            out.writeNullableBytes(null);
        }));
    }
}
