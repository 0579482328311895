package io.tideline.broker.config;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Settings from the environment: {@code log.dirs} is {@code TIDELINE_CFG_LOG_DIRS}. Two underscores stand for one. */
final class EnvironmentSettings {
    /** More than the product's name, since Kubernetes sets variables that begin with a service's name. */
    private static final String PREFIX = "TIDELINE_CFG_";

    private EnvironmentSettings() {}

    /** Merges the environment over the file's assignments. A variable replaces a line with the same key. */
    static List<SettingAssignment> over(
            List<SettingAssignment> file, Map<String, String> environment, ConfigProblems problems) {
        List<SettingAssignment> set = new TreeMap<>(environment)
                .entrySet().stream()
                        .filter(variable -> variable.getKey().startsWith(PREFIX))
                        .map(variable -> new SettingAssignment(
                                keyOf(variable.getKey()),
                                variable.getValue().strip(),
                                "the variable " + variable.getKey()))
                        .toList();
        Map<String, SettingAssignment> byKey = new HashMap<>();
        set.forEach(variable -> byKey.put(variable.key(), variable));
        for (SettingAssignment line : file) {
            SettingAssignment variable = byKey.get(line.key());
            if (variable != null
                    && variable.text().isEmpty()
                    && !line.text().isEmpty()
                    && KafkaKeys.mayBeEmpty(line.key())) {
                // Docker Compose leaves a variable empty when the one that it refers to is not set.
                problems.check(() -> {
                    throw variable.refuse(
                            "it would undo " + line.origin() + ", so give it a value, or remove one of the two");
                });
            }
        }
        return Stream.concat(file.stream().filter(line -> !byKey.containsKey(line.key())), set.stream())
                .toList();
    }

    /** A notice about any {@code KAFKA_} variables, which Kafka's container images would have turned into settings. */
    static Optional<String> noticeOfKafkas(Map<String, String> environment) {
        List<String> renamings = new ArrayList<>();
        for (String variable : new TreeSet<>(environment.keySet())) {
            String rest = variable.replaceFirst("^KAFKA_(CFG_)?", "");
            String key = KafkaKeys.unscoped(keyOf(PREFIX + rest));
            if (!rest.equals(variable)
                    && !environment.containsKey(PREFIX + rest)
                    && (Settings.defines(key) || KafkaCatalog.named(key).isPresent())) {
                renamings.add(variable + " as " + PREFIX + rest);
            }
        }
        return renamings.isEmpty()
                ? Optional.empty()
                : Optional.of("Variables that begin with KAFKA_ have no effect, so write "
                        + String.join(", ", renamings) + ".");
    }

    private static String keyOf(String variable) {
        return variable.substring(PREFIX.length())
                .toLowerCase(Locale.ROOT)
                .replace('_', '.')
                .replace("..", "_");
    }
}
