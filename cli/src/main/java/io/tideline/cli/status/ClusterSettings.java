package io.tideline.cli.status;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.shell.Shell;
import io.tideline.cli.topic.ConfigChanges;
import io.tideline.client.ConfigAdmin;
import io.tideline.client.ConfigAdmin.Config;
import io.tideline.client.ConfigAdmin.Source;
import io.tideline.client.NodeAdmin;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Shows and changes the settings of nodes. */
final class ClusterSettings {
    private record Row(Config config, @Nullable Integer node) {}

    private final Shell shell;

    ClusterSettings(Shell shell) {
        this.shell = shell;
    }

    /** What is set live for all nodes, and for each live node. */
    void showLive() {
        ConfigAdmin admin = shell.admin().configs();
        Map<Integer, CompletableFuture<List<Config>>> byNode = new TreeMap<>();
        for (NodeAdmin.Node node :
                shell.admin().nodes().describeCluster().join().nodes()) {
            byNode.put(node.id(), admin.ofNode(node.id()));
        }
        List<Row> rows = new ArrayList<>();
        admin.ofCluster().join().forEach(config -> rows.add(new Row(config, null)));
        byNode.forEach((node, configs) -> configs.join().stream()
                .filter(config -> config.source() == Source.NODE)
                .forEach(config -> rows.add(new Row(config, node))));
        rows.sort(Comparator.comparing(row -> row.config().name()));
        show(rows);
    }

    void showNode(int node, boolean withDefaults) {
        show(shell.admin().configs().ofNode(node).join().stream()
                .filter(config -> withDefaults || config.source() != Source.DEFAULT)
                .map(config -> new Row(config, node))
                .toList());
    }

    /** With a null node, for all of them. */
    void change(@Nullable Integer node, ConfigChanges changes) {
        Map<String, String> set = shell.settings();
        ConfigAdmin admin = shell.admin().configs();
        if (node == null) {
            admin.alterCluster(set, changes.reset()).join();
            shell.say("Changed the settings of every node (%s).".formatted(shell.describeTarget()));
        } else {
            admin.alterNode(node, set, changes.reset()).join();
            shell.say("Changed the settings of node %s (%s).".formatted(node, shell.describeTarget()));
        }
    }

    private void show(List<Row> rows) {
        shell.show(Report.of(new ReportTable<>(rows)
                .column("config", row -> row.config().name())
                .column("source", row -> row.config().source().name().toLowerCase(Locale.ROOT))
                .column("node", Row::node)
                .column("value", row -> row.config().value())));
    }
}
