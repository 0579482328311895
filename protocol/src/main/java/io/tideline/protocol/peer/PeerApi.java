package io.tideline.protocol.peer;

import io.tideline.protocol.version.ClusterVersion;
import java.nio.ByteBuffer;

/**
 * Every call that one node's shard can make to another's, with the cluster version that it needs. The layout of a call
 * never changes: a new layout is a new constant, of a new cluster version.
 */
public enum PeerApi {
    /** From a partition's leader to a transaction's coordinator, before the first write. */
    VERIFY_TRANSACTION(Subject.TRANSACTIONS, 0, ClusterVersion.V1),
    /** From a transaction's coordinator to its partitions' leaders. */
    WRITE_MARKERS(Subject.TRANSACTIONS, 1, ClusterVersion.V1),
    /** From a partition's leader, to learn whether a coordinator knows the transactions that are open there. */
    CLAIM_TRANSACTIONS(Subject.TRANSACTIONS, 2, ClusterVersion.V1),
    /** For the console and the metrics. */
    QUERY(Subject.MONITORING, PeerApi.NO_KIND, ClusterVersion.V1),
    /** From a follower that is being rebuilt, for the producers that its leader keeps on disk. */
    COPY_PRODUCERS(Subject.PRODUCERS, PeerApi.NO_KIND, ClusterVersion.V2),
    /** From a replica that has lost a file of producers, to any other. */
    RESTORE_PRODUCERS(Subject.LOST_PRODUCERS, PeerApi.NO_KIND, ClusterVersion.V2);

    /** A call's first byte. */
    public enum Subject {
        TRANSACTIONS(0),
        MONITORING(1),
        PRODUCERS(2),
        LOST_PRODUCERS(3);

        private final byte code;

        Subject(int code) {
            this.code = (byte) code;
        }
    }

    private static final int NO_KIND = -1;

    private final Subject subject;
    private final int kind;
    private final ClusterVersion since;

    PeerApi(Subject subject, int kind, ClusterVersion since) {
        this.subject = subject;
        this.kind = kind;
        this.since = since;
    }

    public Subject subject() {
        return subject;
    }

    /** Where calls share a subject, the body of each request and answer begins with this, in 16 bits. */
    public int kind() {
        return kind;
    }

    public ClusterVersion since() {
        return since;
    }

    /** Prefixes a request's body with its subject. */
    public ByteBuffer frame(ByteBuffer body) {
        return ByteBuffer.allocate(1 + body.remaining())
                .put(subject.code)
                .put(body.duplicate())
                .flip();
    }

    boolean matches(ByteBuffer frame) {
        int start = frame.position();
        return frame.get(start) == subject.code
                && (kind == NO_KIND || (frame.remaining() > Short.BYTES && frame.getShort(start + 1) == kind));
    }
}
