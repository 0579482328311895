package io.tideline.coordinator.group.state;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The state of a group that does not depend on its protocol, and so survives a switch from one to the other. */
public final class GroupMetadata {
    private final GroupMemory memory;
    private GroupGeneration generation = GroupGeneration.NONE;
    private @Nullable Rebalance lastRebalance;
    private long settledMillis;
    private boolean emptinessIsUnstored;
    private List<UUID> lastTopics = List.of();

    public GroupMetadata(GroupMemory memory) {
        this.memory = memory;
    }

    public void load(StoredGroup stored) {
        generation =
                new GroupGeneration(stored.generation(), stored.protocolType(), stored.protocol(), stored.leader());
        lastRebalance = stored.rebalance();
        settledMillis = stored.sinceMillis();
        emptinessIsUnstored = false;
        setLastTopics(stored.lastTopics());
    }

    /** In the consumer protocol, its number is the group epoch. */
    public GroupGeneration generation() {
        return generation;
    }

    /** Ends a classic group's join phase. The protocol and the leader are null if no member is left. */
    public void nextGeneration(@Nullable String protocol, @Nullable String leader) {
        generation = new GroupGeneration(generation.number() + 1, generation.protocolType(), protocol, leader);
    }

    public void setProtocolType(String protocolType) {
        generation = generation.ofType(protocolType);
    }

    /** For a static leader that its new process has replaced, within the same generation. */
    public void setLeader(String memberId) {
        generation = generation.ledBy(memberId);
    }

    public @Nullable Rebalance lastRebalance() {
        return lastRebalance;
    }

    public void onRebalanceStarted(Rebalance rebalance) {
        lastRebalance = rebalance;
    }

    /** When the last rebalance ended, by the cluster's clock. */
    public long settledMillis() {
        return settledMillis;
    }

    public void onSettled(long nowMillis) {
        settledMillis = nowMillis;
    }

    /** Whether the log still shows departed members, because the record of the empty group could not be appended. */
    public boolean emptinessIsUnstored() {
        return emptinessIsUnstored;
    }

    public void setEmptinessIsUnstored(boolean isUnstored) {
        emptinessIsUnstored = isUnstored;
    }

    /**
     * The topics that the last members subscribed to. It is kept from when they leave until new members get partitions.
     */
    public List<UUID> lastTopics() {
        return lastTopics;
    }

    public void setLastTopics(List<UUID> topics) {
        memory.take((long) StoredGroup.BYTES_PER_LAST_TOPIC * (topics.size() - lastTopics.size()));
        lastTopics = topics;
    }
}
