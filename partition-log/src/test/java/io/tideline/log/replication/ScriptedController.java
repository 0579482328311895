package io.tideline.log.replication;

import io.tideline.log.cleaning.LogPolicy;
import io.tideline.log.fake.Batches;
import io.tideline.log.store.ReplicaName;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.replica.IsrProposal;
import io.tideline.protocol.replica.ReplicaFlags;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/** The metadata of one partition on nodes 1 to 3. It keeps the real controller's rules, but acts only when told to. */
final class ScriptedController {
    record Metadata(ClusterView view, ReplicaAssignment assignment) {}

    private final Consumer<Metadata> publish;
    private final Map<Integer, Long> live = new HashMap<>();
    private ReplicaName name = Batches.orders(0);
    private List<Integer> isr = List.of(1, 2, 3);
    private long version;
    private int partitionVersion;
    private int leader = -1;
    private int leaderEpoch = -1;
    private long leaderNodeEpoch;
    int minInSync = 2;
    private boolean handingOver;
    private int uncleanEpoch = -1;
    private Set<Integer> stopping = Set.of();
    private ReplicaFlags flags = ReplicaFlags.NONE;
    private LogPolicy policy = LogPolicy.of(Batches.SEGMENTS, Optional.empty(), Optional.empty());

    ScriptedController(Consumer<Metadata> publish) {
        this.publish = publish;
    }

    List<Integer> isr() {
        return isr;
    }

    int leader() {
        return leader;
    }

    boolean isLive(int node) {
        return live.containsKey(node);
    }

    /** Gives a node a new epoch, and changes nothing about the partition. */
    long register(int node) {
        live.put(node, version + 1);
        publish();
        return version;
    }

    void fence(int node) {
        live.remove(node);
        if (leader == node) {
            leader = -1;
            leaderEpoch++;
        }
        change(isr);
    }

    void elect(int node) {
        if (!isr.contains(node)) {
            throw new AssertionError("Node " + node + " is not in the ISR " + isr);
        }
        handingOver = false;
        leader = node;
        leaderEpoch++;
        leaderNodeEpoch = live.get(node);
        change(isr);
    }

    void electUncleanly(int node) {
        isr = List.of(node);
        uncleanEpoch = leaderEpoch + 1;
        elect(node);
    }

    void askForHandover(boolean asked) {
        handingOver = asked;
        change(isr);
    }

    int partitionVersion() {
        return partitionVersion;
    }

    void setStopping(Integer... nodes) {
        stopping = Set.of(nodes);
        publish();
    }

    void setIsr(Integer... members) {
        change(List.of(members));
    }

    void setPolicy(LogPolicy next) {
        policy = next;
        publish();
    }

    void mark(ReplicaFlags next) {
        flags = next;
        change(isr);
    }

    void decide(IsrProposal proposal) {
        if (proposal.leaderEpoch() == leaderEpoch && proposal.version() == partitionVersion) {
            boolean allowed = proposal.isr().size() >= minInSync
                    && live.entrySet().containsAll(proposal.joinedAtNodeEpoch().entrySet());
            change(allowed ? proposal.isr() : isr);
        }
    }

    /** Deletes the topic and makes another of the same name. */
    void recreateTopic(int firstLeader) {
        name = new ReplicaName(name.topicName(), new PartitionId(new UUID(2, version), 0));
        leaderEpoch = -1;
        elect(firstLeader);
    }

    private void change(List<Integer> members) {
        List<Integer> next = new ArrayList<>(members);
        for (Integer member : members) {
            if (!isLive(member) && next.size() > minInSync) {
                next.remove(member);
            }
        }
        isr = List.copyOf(next);
        partitionVersion++;
        publish();
    }

    private void publish() {
        ReplicaAssignment assignment = new ReplicaAssignment(
                name,
                List.of(1, 2, 3),
                isr,
                flags,
                leader,
                leaderEpoch,
                leaderNodeEpoch,
                partitionVersion,
                handingOver,
                uncleanEpoch,
                minInSync,
                policy);
        publish.accept(new Metadata(new ClusterView(++version, Map.copyOf(live), stopping), assignment));
    }
}
