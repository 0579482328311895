package io.tideline.console;

import io.tideline.broker.health.PartitionHealth;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import java.util.Locale;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/** The health of nodes, partitions and topics, from the metadata and from which nodes answer. */
record PartitionHealthView(ClusterImage image, Set<Integer> silent) {

    /** The worst first. */
    enum State {
        LEADERLESS(Badge.bad("No leader")),
        /** Its leader or an in-sync replica is silent, and writes wait for it. */
        NOT_ANSWERING(Badge.bad("Not answering")),
        BELOW_MINIMUM(Badge.bad("Refuses writes")),
        UNDER_REPLICATED(Badge.warning("Under-replicated")),
        HEALTHY(Badge.good("Healthy"));

        @SuppressWarnings("ImmutableEnumChecker") // A record of strings.
        final Badge badge;

        State(Badge badge) {
            this.badge = badge;
        }

        String value() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
    }

    /** A topic's worst state, and how many of its partitions are in it. */
    record Worst(State state, int partitions) {}

    State of(Topic topic, PartitionMetadata partition) {
        PartitionHealth health = PartitionHealth.of(image, topic, partition);
        if (health != PartitionHealth.LEADERLESS && partition.isr().stream().anyMatch(silent::contains)) {
            return State.NOT_ANSWERING;
        }
        return switch (health) {
            case LEADERLESS -> State.LEADERLESS;
            case BELOW_MINIMUM -> State.BELOW_MINIMUM;
            case UNDER_REPLICATED -> State.UNDER_REPLICATED;
            case HEALTHY -> State.HEALTHY;
        };
    }

    Worst of(Topic topic) {
        NavigableMap<State, Integer> counts = new TreeMap<>();
        topic.partitions().forEach(partition -> counts.merge(of(topic, partition), 1, Integer::sum));
        return new Worst(counts.firstKey(), counts.firstEntry().getValue());
    }

    Badge of(NodeInfo node) {
        if (node.fenced()) {
            return Badge.bad("Down");
        } else if (silent.contains(node.id())) {
            return State.NOT_ANSWERING.badge;
        } else if (node.state().stopping()) {
            return Badge.warning("Stopping");
        } else if (node.state().clockIsOff()) {
            return Badge.warning("Clock is off");
        }
        return switch (node.state().duty()) {
            case NORMAL -> Badge.good("Up");
            case MAINTENANCE -> Badge.warning("Maintenance");
            case DECOMMISSIONING, RETIRED -> Badge.warning("Leaving");
        };
    }
}
