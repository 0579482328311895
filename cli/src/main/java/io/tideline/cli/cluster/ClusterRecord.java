package io.tideline.cli.cluster;

import io.tideline.broker.startup.StartupException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/**
 * The state that {@code cluster start} saves for the next start.
 *
 * @param folder where the cluster's folder was then, to detect a move or a copy
 */
record ClusterRecord(ClusterShape shape, Path folder) {

    static ClusterRecord read(Path file) throws IOException {
        try {
            Properties saved = new Properties();
            saved.load(new StringReader(Files.readString(file)));
            int nodes = number(saved, "nodes", ClusterShape.MAX_NODES);
            ClusterShape shape = new ClusterShape(
                    nodes, number(saved, "voters", nodes), number(saved, "port", ClusterShape.highestFirstPort(nodes)));
            return new ClusterRecord(shape, Path.of(text(saved, "folder")));
        } catch (IllegalArgumentException | CharacterCodingException e) {
            throw new StartupException(
                    file + " is not as 'tideline cluster start' writes it: restore it, or use another --data-dir.", e);
        }
    }

    /** The folder needs no escaping, because a node's file has already refused any path that would. */
    String toText() {
        return """
                # How 'tideline cluster start' finds this cluster again. Settings belong in each node's own file.
                nodes=%s
                voters=%s
                port=%s
                folder=%s
                """.formatted(shape.nodes(), shape.voters(), shape.firstPort(), folder);
    }

    private static int number(Properties saved, String key, int max) {
        int number = Integer.parseInt(text(saved, key).strip());
        if (number < 1 || number > max) {
            throw new IllegalArgumentException(key + " is out of range");
        }
        return number;
    }

    private static String text(Properties saved, String key) {
        String text = saved.getProperty(key);
        if (text == null) {
            throw new IllegalArgumentException(key + " is missing");
        }
        return text;
    }
}
