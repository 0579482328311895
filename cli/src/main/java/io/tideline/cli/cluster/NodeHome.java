package io.tideline.cli.cluster;

import java.nio.file.Path;

/** Where the files of one node of a local cluster are. */
record NodeHome(Path folder) {
    static NodeHome of(Path clusterFolder, int id) {
        return new NodeHome(clusterFolder.resolve("node-" + id));
    }

    Path settings() {
        return folder.resolve("node.properties");
    }

    Path log() {
        return folder.resolve("node.log");
    }

    Path data() {
        return folder.resolve("data");
    }
}
