package io.tideline.cli.cluster;

import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.startup.StartupException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The nodes that a start would run and the files it would write, worked out without changing anything. */
final class StartPlan {
    private static final String RECORD = "cluster.properties";

    /** What an unused folder may hold: the system's own files, an interrupted start, and {@code tideline server}'s data. */
    private static final Pattern HARMLESS =
            Pattern.compile("lost\\+found|\\.DS_Store|cluster\\.lock|cluster\\.properties\\.new|server-[0-9]+");

    record Write(Path file, String text) {}

    private final List<LocalNode> nodes = new ArrayList<>();
    private final List<Write> writes = new ArrayList<>();

    private StartPlan() {}

    static StartPlan of(Path path, ClusterShape.Request requested) throws IOException {
        StartPlan plan = new StartPlan();
        Path recordFile = path.resolve(RECORD);
        if (Files.exists(recordFile)) {
            ClusterRecord last = ClusterRecord.read(recordFile);
            ClusterRecord next = new ClusterRecord(last.shape().resume(requested, path), path);
            plan.addNodes(next, last.folder());
            if (!next.equals(last)) {
                // Written last, so that a move is remembered until every node's file has been updated.
                plan.writes.add(new Write(recordFile, next.toText()));
            }
        } else {
            requireUnused(path);
            ClusterRecord first = new ClusterRecord(ClusterShape.create(requested), path);
            // Written first, so that an interrupted start leaves a folder that is known to be ours.
            plan.writes.add(new Write(recordFile, first.toText()));
            plan.addNodes(first, path);
        }
        return plan;
    }

    List<LocalNode> nodes() {
        return List.copyOf(nodes);
    }

    /** In the order in which they must be made. */
    List<Write> writes() {
        return List.copyOf(writes);
    }

    private void addNodes(ClusterRecord cluster, Path lastFolder) throws IOException {
        for (int id = 1; id <= cluster.shape().nodes(); id++) {
            NodeHome home = NodeHome.of(cluster.folder(), id);
            NodeConfig config = Files.exists(home.settings())
                    ? existingSettings(home, NodeHome.of(lastFolder, id))
                    : newSettings(home, cluster.shape().nodeFile(id, home.data()));
            if (config.nodeId() != id) {
                throw new StartupException("%s belongs to node %d but makes node.id %d: set it back."
                        .formatted(home.settings(), id, config.nodeId()));
            }
            nodes.add(new LocalNode(home, config));
        }
    }

    /**
     * The user may have edited the file, so only its data folder follows a move. Otherwise a copy would run on the
     * original's data.
     */
    private NodeConfig existingSettings(NodeHome home, NodeHome lastHome) throws IOException {
        NodeConfig config = NodeConfig.load(home.settings());
        if (home.equals(lastHome) || !config.dataFolder().equals(lastHome.data())) {
            return config;
        }
        String text = Files.readString(home.settings());
        return newSettings(
                home, text.replace(lastHome.data().toString(), home.data().toString()));
    }

    private NodeConfig newSettings(NodeHome home, String text) {
        writes.add(new Write(home.settings(), text));
        return NodeConfig.parse(text, home.settings());
    }

    private static void requireUnused(Path path) throws IOException {
        if (!Files.exists(path)) {
            return;
        }
        if (!Files.isDirectory(path)) {
            throw new StartupException(path + " is not a folder: give --data-dir a new or empty one.");
        }
        try (Stream<Path> entries = Files.list(path)) {
            Optional<String> foreign = entries.map(entry -> entry.getFileName().toString())
                    .filter(name -> !HARMLESS.matcher(name).matches())
                    .min(String::compareTo);
            if (foreign.isPresent()) {
                throw new StartupException(
                        "%s holds '%s' and was not made by 'tideline cluster start': give --data-dir a new or empty folder."
                                .formatted(path, foreign.get()));
            }
        }
    }
}
