package io.tideline.metadata.controller;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.topic.TopicOutcome;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Function;

/** What the calls that place partitions have in common. */
final class TopicCalls {
    private TopicCalls() {}

    /** Nodes that are down count, unlike those that are leaving, or a topic made during an outage would have fewer replicas for good. */
    static SortedSet<Integer> nodes(ClusterImage image, Set<Integer> voters) {
        SortedSet<Integer> nodes = new TreeSet<>(voters);
        image.nodes().stream().filter(node -> node.state().takesReplicas()).forEach(node -> nodes.add(node.id()));
        return nodes;
    }

    /**
     * One outcome for each topic, in order. A topic that an earlier try of this request handled, or that is named
     * twice, is not decided.
     */
    static <T> List<TopicOutcome> decideEach(
            List<T> topics,
            Function<T, String> nameOf,
            List<TopicOutcome.Done> receipts,
            Function<T, TopicOutcome> decide) {
        Map<String, TopicOutcome> settled = new HashMap<>();
        receipts.forEach(done -> settled.put(done.name(), done));
        Set<String> seen = new HashSet<>();
        for (T topic : topics) {
            String name = nameOf.apply(topic);
            if (!seen.add(name)) {
                settled.put(name, new TopicOutcome.Refused(name, null, TopicChecks.repeated(name)));
            }
        }

        List<TopicOutcome> outcomes = new ArrayList<>();
        for (T topic : topics) {
            TopicOutcome known = settled.get(nameOf.apply(topic));
            outcomes.add(known != null ? known : decide.apply(topic));
        }
        return outcomes;
    }
}
