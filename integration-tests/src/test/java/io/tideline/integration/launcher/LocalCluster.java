package io.tideline.integration.launcher;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.process.Checkout;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.PortBlock;
import io.tideline.harness.process.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** One run of {@code tideline cluster start}, known only by what it prints. */
record LocalCluster(ChildProcess parent, Workspace workspace) {
    /** Returns once the command has printed all that it has to say about a cluster that is ready. */
    static LocalCluster start(Workspace workspace, PortBlock ports, String... options) {
        LocalCluster cluster =
                new LocalCluster(workspace.start("cluster", command(workspace, ports, options)), workspace);
        cluster.awaitOutput("Ctrl-C");
        return cluster;
    }

    static List<String> command(Workspace workspace, PortBlock ports, String... options) {
        String port = Integer.toString(ports.of(1).client());
        String folder = workspace.root().resolve("cluster-data").toString();
        List<String> command =
                new ArrayList<>(Checkout.tideline("cluster", "start", "--port", port, "--data-dir", folder));
        command.addAll(List.of(options));
        return command;
    }

    String output() {
        return String.join("\n", parent.output());
    }

    String bootstrapServers() {
        return lastMatch("Bootstrap servers: (\\S+)");
    }

    /** The process that was last announced for the node. */
    ProcessHandle node(int id) {
        long pid = Long.parseLong(lastMatch("(?i)node " + id + "\\b.*\\bpid (\\d+)"));
        return parent.children().stream()
                .filter(child -> child.pid() == pid)
                .findFirst()
                .orElseThrow(() -> new AssertionError(pid + " is not a child of the command:\n" + output()));
    }

    /** Also hands the nodes to the workspace, so that a failing test leaves no orphan. */
    void awaitOutput(String text) {
        waitFor("the command to print '" + text + "'")
                .failFast(
                        () -> assertThat(parent.isAlive()).as(parent::lastWords).isTrue())
                .until(this::output, output -> output.contains(text));
        parent.children().forEach(workspace::adopt);
    }

    private String lastMatch(String pattern) {
        return Pattern.compile(pattern)
                .matcher(output())
                .results()
                .reduce((earlier, later) -> later)
                .orElseThrow(() -> new AssertionError("Nothing matches " + pattern + " in:\n" + output()))
                .group(1);
    }
}
