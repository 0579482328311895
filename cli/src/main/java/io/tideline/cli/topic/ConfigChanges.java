package io.tideline.cli.topic;

import io.tideline.cli.shell.Shell;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The settings that an {@code alter} is to change. Those to be set come with the {@code --config} of every command. */
public final class ConfigChanges {
    public static final String HELP = "--config K=V gives a setting a value, and may be repeated.";

    @Option(names = "--reset", paramLabel = "K", description = "Return a setting to its default. May be repeated.")
    private List<String> reset = new ArrayList<>();

    public boolean isEmpty(Shell shell) {
        return shell.settings().isEmpty() && reset.isEmpty();
    }

    public List<String> reset() {
        return reset;
    }
}
