package io.tideline.coordinator.group.consumer;

import java.util.List;

/**
 * The subscription of a member of the consumer protocol: topic names, a regex, or both.
 *
 * @param names sorted, without duplicates
 * @param regex empty for none
 */
public record MemberSubscription(List<String> names, String regex) {
    static final MemberSubscription NONE = new MemberSubscription(List.of(), "");

    boolean hasRegex() {
        return !regex.isEmpty();
    }

    /** Its approximate size in a record. */
    long storedBytes() {
        return regex.length()
                + names.stream().mapToLong(name -> 2L + name.length()).sum();
    }
}
