package io.tideline.coordinator.group.consumer;

import java.util.List;

/**
 * The topics that a member of the consumer protocol wants: those that it names, and those that match.
 *
 * @param names in order, each once
 * @param regex empty for none
 */
public record MemberSubscription(List<String> names, String regex) {
    static final MemberSubscription NONE = new MemberSubscription(List.of(), "");

    boolean hasRegex() {
        return !regex.isEmpty();
    }

    /** About what it takes in a record. */
    long storedBytes() {
        return regex.length()
                + names.stream().mapToLong(name -> 2L + name.length()).sum();
    }
}
