package io.tideline.metadata.quorum;

import io.tideline.protocol.Endpoint;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What one voter needs to take part.
 *
 * @param voters all of them, this one included
 * @param founder whether these are the members that the log begins with. If not, only the log says who is one.
 * @param listener where Ratis binds
 * @param tls null where voters talk in the clear
 * @param folder where the log and snapshots are kept
 */
public record QuorumConfig(
        UUID clusterId,
        QuorumLineage lineage,
        int nodeId,
        List<Voter> voters,
        boolean founder,
        Endpoint listener,
        @Nullable QuorumTls tls,
        Path folder,
        QuorumEnvironment environment) {
    public QuorumConfig {
        voters = voters.stream().sorted(Comparator.comparingInt(Voter::nodeId)).toList();
    }

    UUID groupId() {
        return lineage.groupOf(clusterId);
    }

    Voter self() {
        return voter(nodeId).orElseThrow();
    }

    Optional<Voter> voter(int id) {
        return voters.stream().filter(voter -> voter.nodeId() == id).findAny();
    }

    QuorumConfig with(Voter moved) {
        List<Voter> next = new ArrayList<>(voters);
        next.removeIf(voter -> voter.nodeId() == moved.nodeId());
        next.add(moved);
        return among(next);
    }

    QuorumConfig among(List<Voter> next) {
        boolean sameMembers = next.size() == voters.size()
                && next.stream().allMatch(voter -> voter(voter.nodeId()).isPresent());
        return new QuorumConfig(
                clusterId, lineage, nodeId, next, founder && sameMembers, listener, tls, folder, environment);
    }
}
