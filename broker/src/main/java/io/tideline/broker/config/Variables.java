package io.tideline.broker.config;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Settings from the environment: {@code log.dirs} is {@code TIDELINE_CFG_LOG_DIRS}. Two underscores stand for one. */
final class Variables {
    /** Longer than the product's name, since Kubernetes sets variables that begin with a service's. */
    private static final String PREFIX = "TIDELINE_CFG_";

    private Variables() {}

    /** They replace what the file says of the same keys. */
    static List<Assignment> over(List<Assignment> file, Map<String, String> environment) {
        List<Assignment> set = new TreeMap<>(environment)
                .entrySet().stream()
                        .filter(variable -> variable.getKey().startsWith(PREFIX))
                        .map(variable -> new Assignment(
                                keyOf(variable.getKey()),
                                variable.getValue().strip(),
                                "the variable " + variable.getKey()))
                        .toList();
        Set<String> keys = set.stream().map(Assignment::key).collect(Collectors.toSet());
        return Stream.concat(file.stream().filter(line -> !keys.contains(line.key())), set.stream())
                .toList();
    }

    private static String keyOf(String variable) {
        return variable.substring(PREFIX.length())
                .toLowerCase(Locale.ROOT)
                .replace('_', '.')
                .replace("..", "_");
    }
}
