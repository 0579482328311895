package io.tideline.coordinator.group.assignment;

import java.util.List;
import java.util.UUID;

/**
 * A topic and who subscribes to it.
 *
 * @param cohorts at least one, with no member in two
 */
public record TopicSubscribers(UUID topicId, int partitions, List<Cohort> cohorts) {
    /** Members with one subscription. Topics share the instance, so that work does not grow with members times topics. */
    public static final class Cohort {
        final List<String> members;

        public Cohort(List<String> members) {
            this.members = members.stream().sorted().toList();
        }
    }
}
