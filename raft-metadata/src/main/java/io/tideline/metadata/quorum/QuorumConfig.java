package io.tideline.metadata.quorum;

import io.tideline.protocol.Endpoint;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * What one voter needs to take part.
 *
 * @param voters all of them, this one included
 * @param founder false for a voter that replaces another, and so is no member until the quorum says that it is
 * @param listener where Ratis binds
 * @param folder where the log and snapshots are kept
 */
public record QuorumConfig(
        UUID clusterId,
        int nodeId,
        List<Voter> voters,
        boolean founder,
        Endpoint listener,
        Path folder,
        Environment environment) {
    public QuorumConfig {
        voters = voters.stream().sorted(Comparator.comparingInt(Voter::nodeId)).toList();
    }

    Voter self() {
        return voter(nodeId).orElseThrow();
    }

    Optional<Voter> voter(int id) {
        return voters.stream().filter(voter -> voter.nodeId() == id).findAny();
    }

    QuorumConfig with(Voter moved) {
        List<Voter> next = voters.stream()
                .map(voter -> voter.nodeId() == moved.nodeId() ? moved : voter)
                .toList();
        return new QuorumConfig(clusterId, nodeId, next, founder, listener, folder, environment);
    }
}
