package io.tideline.protocol.version;

import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.MessageWriter;
import io.tideline.protocol.wire.Versioned;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The values and headers in the internal topics, and the version that each is written in from each cluster version on. */
public enum RecordFormat {
    OFFSET_COMMIT(Map.of(ClusterVersion.V1, 3)),
    OFFSET_HEADER(Map.of(ClusterVersion.V1, 0, ClusterVersion.V2, 1)),
    GROUP_METADATA(Map.of(ClusterVersion.V1, 3)),
    REBALANCE_HEADER(Map.of(ClusterVersion.V1, 0, ClusterVersion.V2, 1)),
    LAST_TOPICS_HEADER(Map.of(ClusterVersion.V2, 0)),
    CONSUMER_GROUP_MEMBER(Map.of(ClusterVersion.V1, 1)),
    GROUP_EVICTION(Map.of(ClusterVersion.V2, 0)),
    /** Far from the versions of Kafka's records, so that no tool takes one for the other. */
    TRANSACTION_STATE(Map.of(ClusterVersion.V1, 1000, ClusterVersion.V2, 1001));

    @SuppressWarnings("ImmutableEnumChecker") // Never changed.
    private final NavigableMap<ClusterVersion, Integer> versions;

    RecordFormat(Map<ClusterVersion, Integer> versions) {
        this.versions = new TreeMap<>(versions);
    }

    /** {@code fields} can read the format's version from the writer that it is given. */
    public byte[] write(ClusterVersion cluster, Consumer<MessageWriter> fields) {
        cluster.checkWritable(this, versions.firstKey());
        return Versioned.write(versions.floorEntry(cluster).getValue(), fields);
    }

    /** Throws {@link MalformedException} if the value is missing, or in a version that no release up to this one wrote. */
    public MessageReader open(byte @Nullable [] value) {
        MessageReader in = Versioned.open(ByteBuffer.wrap(Objects.requireNonNullElse(value, new byte[0])));
        if (!versions.containsValue((int) in.version())) {
            throw new MalformedException("a %s record has the unknown version %d".formatted(this, in.version()));
        }
        return in;
    }
}
