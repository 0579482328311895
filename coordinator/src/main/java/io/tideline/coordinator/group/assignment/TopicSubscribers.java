package io.tideline.coordinator.group.assignment;

import java.util.List;
import java.util.UUID;

/**
 * A topic and its subscribers.
 *
 * @param cohorts at least one, and no member is in two
 */
public record TopicSubscribers(UUID topicId, int partitions, List<Cohort> cohorts) {
    /**
     * The members that have the same subscription. Topics share the instance, so that work does not grow with members
     * times topics.
     */
    public static final class Cohort {
        final List<String> members;

        public Cohort(List<String> members) {
            this.members = members.stream().sorted().toList();
        }
    }
}
