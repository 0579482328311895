package io.tideline.broker.config;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;

/** A node's assignments, split into settings, keys that have no effect, and foreign keys. */
final class SortedAssignments {
    /** By key, in the order given. */
    final Map<String, SettingAssignment> settings = new LinkedHashMap<>();

    final SortedMap<String, SettingAssignment> withoutEffect = new TreeMap<>();

    private final SortedSet<String> foreignKeys = new TreeSet<>();

    SortedAssignments(List<SettingAssignment> assignments, ConfigProblems problems) {
        assignments.forEach(assignment -> problems.check(() -> sort(assignment)));
    }

    Optional<String> noticeOfForeignKeys() {
        return foreignKeys.isEmpty()
                ? Optional.empty()
                : Optional.of("These are no settings of a node, and are passed over: " + String.join(", ", foreignKeys)
                        + ".");
    }

    private void sort(SettingAssignment given) {
        switch (KafkaKeys.useOf(given)) {
            case FOREIGN -> foreignKeys.add(given.key());
            case NO_EFFECT -> withoutEffect.put(given.key(), given);
            case SETTING -> {
                SettingAssignment checked = given.text().isEmpty()
                        ? given.flawed(given.refuse("give it a value, or remove it to get the default"))
                        : given;
                // Added even if it is flawed, or the default would apply and cause misleading errors.
                SettingValues.add(checked, settings);
                checked.requireFlawless();
            }
        }
    }
}
