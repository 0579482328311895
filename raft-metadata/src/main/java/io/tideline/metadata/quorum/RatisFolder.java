package io.tideline.metadata.quorum;

import io.tideline.durable.DurableFiles;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.util.FileUtils;

/** Ratis's files, and what has to be done around Ratis for them to survive a power cut. */
final class RatisFolder {
    private static final String GROUPS = "ratis";

    private final Path root;
    private final Path group;

    RatisFolder(Path root, UUID groupId) {
        this(root, groupId.toString());
    }

    private RatisFolder(Path root, String groupName) {
        // Ratis sends a snapshot under a name that it can only work out from an absolute path.
        this.root = root.toAbsolutePath().normalize();
        this.group = groups().resolve(groupName);
    }

    /** Those of whichever groups have files under the root. */
    static List<RatisFolder> allIn(Path root) throws IOException {
        return list(root.resolve(GROUPS), "*").stream()
                .map(group -> new RatisFolder(root, group.getFileName().toString()))
                .toList();
    }

    Path groups() {
        return root.resolve(GROUPS);
    }

    Path removedGroups() {
        return root.resolve("ratis-removed");
    }

    Path log() {
        return group.resolve("current");
    }

    Path snapshots() {
        return group.resolve("sm");
    }

    /** Where Ratis puts a snapshot while it arrives from the leader. */
    Path incoming() {
        return group.resolve("tmp");
    }

    /** Undoes what a crash can leave behind. Called before Ratis starts. */
    void recover() throws IOException {
        // Ratis would format an empty folder without a word, and this voter could then vote twice in one term.
        if (Files.exists(formattedMark()) && !Files.exists(votes())) {
            throw new IOException("its record of terms and votes is missing");
        }
        DurableFiles.createFolder(groups());
        for (Path setAside : list(group, "sm.tmp*")) {
            // Ratis installs a snapshot with two renames, and between them there is no snapshot folder.
            if (Files.exists(snapshots())) {
                FileUtils.deleteFully(setAside);
            } else {
                Files.move(setAside, snapshots());
            }
        }
        FileUtils.deleteFully(incoming());
        for (Path segment : list(log(), "log_inprogress_*")) {
            TornTail.cut(segment);
        }
        // After a crash of the process alone, bytes that Ratis will take as durable may be only in the page cache.
        DurableFiles.syncTree(groups());
    }

    /** Called once Ratis has opened its storage, and before it can vote. */
    void markFormatted() throws IOException {
        if (!Files.exists(formattedMark())) {
            DurableFiles.syncTree(groups());
            DurableFiles.replace(formattedMark(), out -> {});
        }
    }

    /** When Ratis cannot write its term and vote, on a full disk say, it still renames the empty file over the good one. */
    boolean hasLostVotes() {
        return votes().toFile().exists() && votes().toFile().length() == 0;
    }

    /** Writes that file anew. Having voted for itself, the voter can give nobody a second vote in the term. */
    void restoreVotes(long term, RaftPeerId self) throws IOException {
        Properties votes = new Properties();
        votes.setProperty("term", Long.toString(term));
        votes.setProperty("votedFor", self.toString());
        DurableFiles.replace(votes(), out -> votes.store(out, null));
    }

    /** When Ratis cannot write the quorum's members, it logs that and goes on, with the old file or an empty one. */
    void checkConfiguration(long entryIndex) throws IOException {
        Path file = log().resolve("raft-meta.conf");
        LogEntryProto stored = Files.exists(file)
                ? LogEntryProto.parseFrom(Files.readAllBytes(file))
                : LogEntryProto.getDefaultInstance();
        if (!stored.hasConfigurationEntry() || stored.getIndex() != entryIndex) {
            throw new IOException("its record of the voters could not be written");
        }
    }

    /** Ratis syncs its files, but never the folders in which it creates and renames them. */
    void syncNames() throws IOException {
        DurableFiles.sync(log());
        DurableFiles.sync(group);
    }

    private Path votes() {
        return log().resolve("raft-meta");
    }

    private Path formattedMark() {
        return root.resolve("ratis-formatted");
    }

    static List<Path> list(Path folder, String glob) throws IOException {
        List<Path> found = new ArrayList<>();
        if (Files.isDirectory(folder)) {
            try (DirectoryStream<Path> paths = Files.newDirectoryStream(folder, glob)) {
                paths.forEach(found::add);
            }
        }
        return found;
    }
}
