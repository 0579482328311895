package io.tideline.broker.peer;

import io.tideline.broker.folder.FolderState;
import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.quorum.QuorumLineage;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.upgrade.RunningRelease;
import io.tideline.protocol.version.ClusterVersion;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Who this process says it is in a handshake, and whom it agrees to talk to. Safe for any thread. */
public final class PeerIdentity {
    private final int nodeId;
    private final FolderState folder;
    private final Supplier<RunningRelease> running;
    private final Capacity capacity;
    private volatile ClusterVersion clusterVersion = ClusterVersion.OLDEST;
    private volatile BiConsumer<String, QuorumLineage> superseded = (clusterId, lineage) -> {};

    /** @param running this process's release, and for how long it has run by now */
    public PeerIdentity(int nodeId, FolderState folder, Supplier<RunningRelease> running, Capacity capacity) {
        this.nodeId = nodeId;
        this.folder = folder;
        this.running = running;
        this.capacity = capacity;
    }

    public int nodeId() {
        return nodeId;
    }

    /** Tells this process from every other that has been, or will be, this node. */
    public UUID incarnation() {
        return folder.incarnation();
    }

    public RunningRelease running() {
        return running.get();
    }

    public Capacity capacity() {
        return capacity;
    }

    /** That of the node's latest image. Without an image it is the oldest, which every node can read. */
    public ClusterVersion clusterVersion() {
        return clusterVersion;
    }

    public void follow(ClusterVersion finalized) {
        clusterVersion = finalized;
    }

    /** The listener is told, on any thread and perhaps often, of a later lineage of this node's cluster. */
    public void whenSuperseded(BiConsumer<String, QuorumLineage> listener) {
        superseded = listener;
    }

    /** A {@link Hello} that lacks only its purpose. */
    public Hello.Builder helloTo(int otherNodeId) {
        return Hello.newBuilder()
                .setMinVersion(ClusterVersion.OLDEST.level())
                .setMaxVersion(ClusterVersion.NEWEST.level())
                .setProcess(Releases.encode(running()).toBuilder()
                        .setCapacity(capacity().encode()))
                .setClusterId(clusterId())
                .setNodeId(nodeId)
                .setIncarnation(Ids.encode(incarnation()))
                .setLineage(folder.lineage().bits())
                .setToNodeId(otherNodeId);
    }

    /** The answer as far as it is the same for every purpose, which may already be a rejection. */
    public Welcome.Builder welcomeFor(Hello hello) {
        // A node that has no cluster yet takes one only from a node that it has chosen to dial.
        if (!clusterId().isEmpty()) {
            heard(hello.getClusterId(), new QuorumLineage(hello.getLineage()));
        }
        return Welcome.newBuilder()
                .setLineage(folder.lineage().bits())
                .setVersion(Math.min(hello.getMaxVersion(), ClusterVersion.NEWEST.level()))
                .setProcess(Releases.encode(running()))
                .setClusterId(clusterId())
                .setNodeId(nodeId)
                .setIncarnation(Ids.encode(incarnation()))
                .setRejection(rejectionOf(hello));
    }

    void heard(String theirCluster, QuorumLineage theirs) {
        if (theirs.supersedes(folder.lineage())
                && !theirCluster.isEmpty()
                && (clusterId().isEmpty() || clusterId().equals(theirCluster))) {
            superseded.accept(theirCluster, theirs);
        }
    }

    private Rejection rejectionOf(Hello hello) {
        // A node that is too old for the cluster gets as far as the controller, which tells it to stop. It gets no
        // records.
        ClusterVersion oldest = hello.hasReplication() ? clusterVersion : ClusterVersion.OLDEST;
        if (hello.getMinVersion() > ClusterVersion.NEWEST.level() || hello.getMaxVersion() < oldest.level()) {
            return Rejection.REJECTION_NO_COMMON_VERSION;
        }
        // Either side may have no cluster yet, but not once there are records to copy.
        boolean mustMatch = hello.hasReplication()
                || (!hello.getClusterId().isEmpty() && !clusterId().isEmpty());
        if (mustMatch && !hello.getClusterId().equals(clusterId())) {
            return Rejection.REJECTION_OTHER_CLUSTER;
        }
        boolean otherProcess = hello.hasReplication()
                && !Ids.decode(hello.getReplication().getLeaderIncarnation()).equals(incarnation());
        if (hello.getToNodeId() != nodeId || otherProcess) {
            return Rejection.REJECTION_OTHER_NODE;
        }
        return hello.getLineage() == folder.lineage().bits()
                ? Rejection.REJECTION_NONE
                : Rejection.REJECTION_OTHER_LINEAGE;
    }

    private String clusterId() {
        return folder.intendedClusterId().orElse("");
    }
}
