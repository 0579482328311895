package io.tideline.cli.topic;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The settings that an {@code alter} is to change. */
public final class ConfigChanges {
    @Option(names = "--config", paramLabel = "K=V", description = "Give a setting this value. May be repeated.")
    private Map<String, String> set = new TreeMap<>();

    @Option(names = "--reset", paramLabel = "K", description = "Return a setting to its default. May be repeated.")
    private List<String> reset = new ArrayList<>();

    public boolean isEmpty() {
        return set.isEmpty() && reset.isEmpty();
    }

    public Map<String, String> set() {
        return stripped(set);
    }

    public List<String> reset() {
        return reset;
    }

    static Map<String, String> stripped(@Nullable Map<String, String> typed) {
        Map<String, String> clean = new TreeMap<>();
        if (typed != null) {
            typed.forEach((name, value) -> clean.put(name.strip(), value.strip()));
        }
        return clean;
    }
}
