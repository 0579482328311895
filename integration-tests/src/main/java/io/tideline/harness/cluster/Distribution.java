package io.tideline.harness.cluster;

import io.tideline.harness.process.Workspace;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** All that differs between running Tideline and running Apache Kafka. */
public interface Distribution {
    /** The settings that give a node its identity, folder and listeners. */
    Map<String, String> settings(NodeLayout node, List<NodeLayout> cluster);

    /** Does whatever must come before the first start of the nodes with these files. */
    void prepare(List<Path> nodeFiles, Workspace workspace);

    /** The command whose process is the node. */
    List<String> command(NodeLayout node, Path nodeFile, Workspace workspace);

    /** The id of the active controller according to this node, or a negative number if it knows of none. */
    int controllerId(ClusterNode node);

    /** How many times this node, as a leader, has shrunk an ISR since it started. */
    long isrShrinks(ClusterNode node);
}
