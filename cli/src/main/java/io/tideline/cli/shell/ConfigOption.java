package io.tideline.cli.shell;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** The values of {@code --config}: a client file, and for the commands that change settings also {@code KEY=VALUE}. */
final class ConfigOption {
    private final Set<String> typed = new LinkedHashSet<>();
    private boolean takesSettings;

    void add(List<String> values) {
        typed.addAll(values);
    }

    boolean isGiven() {
        return !typed.isEmpty();
    }

    /** Returns the {@code KEY=VALUE} values. After this call, {@link #file} no longer refuses them. */
    Map<String, String> takeSettings() {
        takesSettings = true;
        Map<String, String> settings = new TreeMap<>();
        for (String value : typed) {
            if (isSetting(value)) {
                String[] parts = value.split("=", 2);
                settings.put(parts[0].strip(), parts[1].strip());
            } else {
                CommandFailure.requireUsage(
                        Files.exists(Path.of(value)),
                        "--config '%s' is neither a file nor KEY=VALUE.".formatted(value));
            }
        }
        return settings;
    }

    Optional<Path> file() {
        // The value is left out, as it may be a password that was meant for the file.
        CommandFailure.requireUsage(
                takesSettings || typed.stream().noneMatch(ConfigOption::isSetting),
                "Here --config takes a client file, and no KEY=VALUE: put that in the file.");
        List<String> files = typed.stream().filter(value -> !isSetting(value)).toList();
        CommandFailure.requireUsage(files.size() <= 1, "--config takes one client file, not " + files + ".");
        return files.stream().findAny().map(Path::of);
    }

    private static boolean isSetting(String value) {
        return value.contains("=") && !Files.exists(Path.of(value));
    }
}
