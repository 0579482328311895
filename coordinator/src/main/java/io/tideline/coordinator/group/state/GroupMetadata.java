package io.tideline.coordinator.group.state;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a group keeps whichever protocol its members speak, and so also when it changes from one to the other. */
public final class GroupMetadata {
    /** In the consumer protocol, its number is the group epoch. */
    public GroupGeneration generation = GroupGeneration.NONE;

    public @Nullable Rebalance lastRebalance;

    /** When the last rebalance ended, by the cluster's clock. */
    public long settledMillis;

    /** Whether the log still shows departed members, because the record of the empty group could not be appended. */
    public boolean emptinessIsUnstored;

    private final GroupMemory memory;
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
