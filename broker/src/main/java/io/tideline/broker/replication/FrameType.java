package io.tideline.broker.replication;

import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.MalformedException;

/** The first byte of a replication frame. A frame's layout never changes: a new layout is a new type, of a new cluster version. */
enum FrameType {
    SUBSCRIBE(1, ClusterVersion.V1),
    DURABLE(2, ClusterVersion.V1),
    GRANT(3, ClusterVersion.V1),
    BATCHES(4, ClusterVersion.V1),
    DIVERGED(5, ClusterVersion.V1),
    PING(6, ClusterVersion.V1),
    SPACE(7, ClusterVersion.V1),
    SUPERSEDED(8, ClusterVersion.V1),
    WANTED(9, ClusterVersion.V1),
    COPY(10, ClusterVersion.V1),
    TRIMMED(11, ClusterVersion.V1),
    REBUILD(12, ClusterVersion.V1),
    START_WANTED(13, ClusterVersion.V1),
    START(14, ClusterVersion.V1),
    PEER_REQUEST(15, ClusterVersion.V1),
    LEADERSHIP_PROBE(16, ClusterVersion.V1),
    DATED_BATCHES(17, ClusterVersion.V2);

    private static final FrameType[] ALL = values();

    final byte code;
    final ClusterVersion since;

    FrameType(int code, ClusterVersion since) {
        this.code = (byte) code;
        this.since = since;
    }

    /**
     * Accepts the types of every version that this release supports, since the sender may learn of an upgrade before
     * this node does.
     */
    static FrameType of(byte code) {
        for (FrameType type : ALL) {
            if (type.code == code) {
                return type;
            }
        }
        throw new MalformedException("there is no message of type " + code);
    }
}
