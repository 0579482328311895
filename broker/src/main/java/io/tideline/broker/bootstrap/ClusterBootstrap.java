package io.tideline.broker.bootstrap;

import io.tideline.broker.peer.FoundingRecord;
import io.tideline.broker.peer.VoterInfo;
import io.tideline.durable.CheckedFile;
import io.tideline.durable.DurableFiles;
import io.tideline.metadata.quorum.Voter;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.StoredEndpoints;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * The bootstrap record: a cluster's id and its voters. Each voter keeps a copy, in which it notes the voters that have
 * come, gone, moved or been replaced.
 *
 * @param founders in order of node id
 * @param replacement whether these may not be the members that the log begins with, which only the log can then name
 */
public record ClusterBootstrap(UUID clusterId, List<Voter> founders, boolean replacement) {
    private static final String FILE_NAME = "founding";

    public ClusterBootstrap {
        founders =
                founders.stream().sorted(Comparator.comparingInt(Voter::nodeId)).toList();
    }

    /**
     * The cluster id is a digest of the founders' random disk ids. So all who have met the same disks arrive at the same
     * cluster, and nobody has to go first.
     */
    static ClusterBootstrap by(Collection<Voter> founders) {
        String disks = founders.stream()
                .map(voter -> voter.diskId().toString())
                .sorted()
                .collect(Collectors.joining());
        UUID digest = UUID.nameUUIDFromBytes(disks.getBytes(StandardCharsets.US_ASCII));
        // With its top bit clear, the id's text cannot start with a dash and be taken for a command-line option.
        UUID clusterId = new UUID(digest.getMostSignificantBits() & Long.MAX_VALUE, digest.getLeastSignificantBits());
        return new ClusterBootstrap(clusterId, List.copyOf(founders), false);
    }

    /** Reads the copy in a voter's quorum folder, if there is one. */
    public static Optional<ClusterBootstrap> read(Path quorumFolder) throws IOException {
        Path file = quorumFolder.resolve(FILE_NAME);
        return Files.exists(file)
                ? Optional.of(decode(CheckedFile.read(file, FoundingRecord::parseDelimitedFrom)))
                : Optional.empty();
    }

    ClusterBootstrap keptBy(Voter keeper, boolean isReplacement) {
        return new ClusterBootstrap(clusterId, with(keeper).founders(), isReplacement);
    }

    void write(Path quorumFolder) throws IOException {
        DurableFiles.createFolder(quorumFolder);
        CheckedFile.write(quorumFolder.resolve(FILE_NAME), encode()::writeDelimitedTo);
    }

    public Optional<Voter> founder(int nodeId) {
        return founders.stream().filter(voter -> voter.nodeId() == nodeId).findAny();
    }

    /** Whether this node, on this disk, is one of the founders. */
    public boolean includes(Voter voter) {
        return founder(voter.nodeId())
                .filter(known -> known.diskId().equals(voter.diskId()))
                .isPresent();
    }

    /** The same, with one voter added, replaced or at its present address. */
    ClusterBootstrap with(Voter moved) {
        List<Voter> next = new ArrayList<>(founders);
        boolean known = next.removeIf(voter -> voter.nodeId() == moved.nodeId());
        next.add(moved);
        return new ClusterBootstrap(clusterId, next, replacement || !known);
    }

    ClusterBootstrap without(int nodeId) {
        return new ClusterBootstrap(
                clusterId,
                founders.stream().filter(voter -> voter.nodeId() != nodeId).toList(),
                true);
    }

    public FoundingRecord encode() {
        return FoundingRecord.newBuilder()
                .setClusterId(Ids.encode(clusterId))
                .setReplacement(replacement)
                .addAllFounders(
                        founders.stream().map(ClusterBootstrap::encodeVoter).toList())
                .build();
    }

    public static ClusterBootstrap decode(FoundingRecord record) {
        return new ClusterBootstrap(
                Ids.decode(record.getClusterId()),
                record.getFoundersList().stream()
                        .map(ClusterBootstrap::decodeVoter)
                        .toList(),
                record.getReplacement());
    }

    public static VoterInfo encodeVoter(Voter voter) {
        return VoterInfo.newBuilder()
                .setNodeId(voter.nodeId())
                .setDiskId(Ids.encode(voter.diskId()))
                .setRaftAddress(StoredEndpoints.encode(voter.raftEndpoint()))
                .build();
    }

    public static Voter decodeVoter(VoterInfo voter) {
        return new Voter(
                voter.getNodeId(), Ids.decode(voter.getDiskId()), StoredEndpoints.decode(voter.getRaftAddress()));
    }
}
