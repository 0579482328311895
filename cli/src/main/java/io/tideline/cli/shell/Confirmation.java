package io.tideline.cli.shell;

import java.util.Locale;
import java.util.Set;
import picocli.CommandLine.Option;

/** The {@code --yes} of a destructive command. */
public final class Confirmation {
    @Option(
            names = {"-y", "--yes"},
            description = "Do not ask first. Needed where there is no terminal to ask on.")
    private boolean given;

    /** Returns only if the user agrees to a change to the cluster. {@code action} is the start of the question. */
    public void require(Shell shell, String action) {
        if (given) {
            shell.announceProfile();
        }
        requireHere(shell, "%s (%s)".formatted(action, shell.describeTarget()));
    }

    /** As {@link #require}, but for a dry run it asks nothing and returns false. */
    public boolean goesAhead(Shell shell, boolean dryRun, String action) {
        if (dryRun) {
            shell.say("Nothing has been changed.");
            return false;
        }
        require(shell, action);
        return true;
    }

    /** As {@link #require}, for a change to this machine. */
    public void requireHere(Shell shell, String action) {
        if (given) {
            return;
        }
        if (!shell.has(CommandEnvironment.Trait.TERMINAL_IN)) {
            throw new CommandFailure(
                    Exit.NOT_CONFIRMED,
                    action + "? There is no terminal to ask on: add --yes. Nothing has been changed.");
        }
        if (!Set.of("y", "yes").contains(shell.ask(action + "? [y/N] ").strip().toLowerCase(Locale.ROOT))) {
            throw new CommandFailure(Exit.NOT_CONFIRMED, "Nothing has been changed.");
        }
    }
}
