package io.tideline.broker.folder;

import io.tideline.broker.startup.StartupException;
import io.tideline.durable.DurableFiles;
import io.tideline.metadata.controller.FolderHistory;
import io.tideline.metadata.image.TermHistory;
import io.tideline.metadata.quorum.QuorumLineage;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Whose a data folder is, as its {@code node.properties} says.
 *
 * @param clusterId null until the node has founded or joined a cluster
 * @param seen metadata that the node has acted on, which every later image must have passed through
 */
record FolderIdentity(
        int nodeId,
        UUID diskId,
        @Nullable String clusterId,
        QuorumLineage lineage,
        FolderHistory history,
        TermHistory.Point seen) {
    static final String FILE_NAME = "node.properties";

    /** Covers every file in the folder. A release that changes what an older one would misread raises it. */
    static final int FORMAT_VERSION = 2;

    /** An identity as it was found, in a folder of some format. It is only ever written at {@link #FORMAT_VERSION}. */
    record Stored(int format, FolderIdentity identity) {}

    static Stored read(Path folder) throws IOException {
        Properties stored = new Properties();
        try (InputStream in = Files.newInputStream(folder.resolve(FILE_NAME))) {
            stored.load(in);
            int format = Integer.parseInt(stored.getProperty("format.version", ""));
            if (format > FORMAT_VERSION) {
                throw new StartupException(
                        "Data folder %s has format %s, and this release reads only up to %s: run a newer Tideline."
                                .formatted(folder, format, FORMAT_VERSION));
            }
            return new Stored(
                    format,
                    new FolderIdentity(
                            Integer.parseInt(stored.getProperty("node.id", "")),
                            UUID.fromString(stored.getProperty("disk.id", "")),
                            stored.getProperty("cluster.id"),
                            new QuorumLineage(Long.parseUnsignedLong(stored.getProperty("lineage", "0"), 16)),
                            new FolderHistory(
                                    Arrays.stream(stored.getProperty("incarnations", "")
                                                    .split(","))
                                            .map(UUID::fromString)
                                            .toList(),
                                    FolderHistory.Condition.valueOf(stored.getProperty("condition", "")),
                                    Long.parseLong(stored.getProperty("last.image.version", ""))),
                            new TermHistory.Point(
                                    Long.parseLong(stored.getProperty("seen.version", "0")),
                                    Long.parseLong(stored.getProperty("seen.term", "0")))));
        } catch (IllegalArgumentException unreadable) {
            throw new StartupException(
                    "The %s in data folder %s is damaged or is not Tideline's: check 'log.dirs'."
                            .formatted(FILE_NAME, folder),
                    unreadable);
        }
    }

    FolderIdentity with(FolderHistory next) {
        return new FolderIdentity(nodeId, diskId, clusterId, lineage, next, seen);
    }

    FolderIdentity having(TermHistory.Point next) {
        return new FolderIdentity(nodeId, diskId, clusterId, lineage, history, next);
    }

    void write(Path folder) throws IOException {
        List<String> lines = new ArrayList<>(List.of(
                "# Written by Tideline. Do not edit it, and do not copy this folder to make another node.",
                "format.version=" + FORMAT_VERSION,
                "node.id=" + nodeId,
                "disk.id=" + diskId,
                "incarnations="
                        + history.incarnations().stream().map(UUID::toString).collect(Collectors.joining(",")),
                "condition=" + history.condition(),
                "last.image.version=" + history.lastImageVersion(),
                "seen.version=" + seen.version(),
                "seen.term=" + seen.termId()));
        if (clusterId != null) {
            lines.add("cluster.id=" + clusterId);
        }
        if (!lineage.equals(QuorumLineage.FOUNDED)) {
            lines.add("lineage=" + Long.toHexString(lineage.bits()));
        }
        byte[] text = (String.join("\n", lines) + "\n").getBytes(StandardCharsets.ISO_8859_1);
        DurableFiles.replace(folder.resolve(FILE_NAME), out -> out.write(text));
    }
}
