package io.tideline.broker.group;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a group keeps whichever protocol its members speak, and so also when it changes from one to the other. */
final class GroupMetadata {
    /** Its number is the consumer protocol's group epoch. */
    Generation generation = Generation.NONE;

    @Nullable
    Rebalance lastRebalance;

    /** When the last rebalance ended, by the cluster's clock. */
    long settledMillis;

    /** Whether the log still shows members that are gone, because it refused the record that says so. */
    boolean emptinessIsUnstored;

    private final Memory memory;
    private List<UUID> lastTopics = List.of();

    GroupMetadata(Memory memory) {
        this.memory = memory;
    }

    void load(StoredGroup stored) {
        generation = new Generation(stored.generation(), stored.protocolType(), stored.protocol(), stored.leader());
        lastRebalance = stored.rebalance();
        settledMillis = stored.sinceMillis();
        emptinessIsUnstored = false;
        setLastTopics(stored.lastTopics());
    }

    /** What the last members subscribed to, from when they left until the next are given partitions. */
    List<UUID> lastTopics() {
        return lastTopics;
    }

    void setLastTopics(List<UUID> topics) {
        memory.take((long) StoredGroup.BYTES_PER_LAST_TOPIC * (topics.size() - lastTopics.size()));
        lastTopics = topics;
    }
}
