package io.tideline.cli.node;

import io.tideline.cli.admin.ClusterConnection;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

/** {@code tideline node balance}. */
@Command(name = "balance", description = "Pause or resume the moves that give a new node its share.")
final class BalanceCommand {
    @ParentCommand
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    private NodeCommand parent;

    @Command(name = "pause", description = "Begin no more moves to new nodes.")
    void pause() {
        set(false);
        parent.say("Balancing is paused. Moves under way finish, and decommissioning goes on.");
    }

    @Command(name = "resume", description = "Give new nodes their share again.")
    void resume() {
        set(true);
        parent.say("Balancing is on.");
    }

    private void set(boolean on) {
        try (ClusterConnection cluster = parent.connect()) {
            new NodeCalls(cluster).setBalancing(on);
        }
    }
}
