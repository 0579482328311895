package io.tideline.integration.operations;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.process.Checkout;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.Workspace;
import io.tideline.integration.fixture.Names;

/** Runs {@code bin/tideline node} to its end. */
record NodeTool(Workspace workspace, String bootstrapServers) {
    /** Returns what it printed. */
    String run(String arguments) {
        return run(arguments, 0);
    }

    String refusalOf(String arguments) {
        return run(arguments, 1);
    }

    private String run(String arguments, int status) {
        String[] words = ("node " + arguments + " --bootstrap " + bootstrapServers).split(" ", -1);
        ChildProcess process = workspace.start(Names.fresh("tool"), Checkout.tideline(words));
        assertThat(process.awaitExit()).as(process::lastWords).isEqualTo(status);
        return String.join("\n", process.output());
    }
}
