package io.tideline.broker.bootstrap;

import io.tideline.broker.peer.Meeting;
import io.tideline.broker.startup.StartupException;
import io.tideline.metadata.quorum.Voter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;

/**
 * Decides from the other voters' answers whether a voter with no bootstrap record joins a cluster, founds one, or
 * waits.
 */
final class BootstrapRules {
    private BootstrapRules() {}

    /**
     * A new cluster takes every listed voter, not a majority: two wiped voters out of three must never found a second
     * cluster beside the first.
     *
     * @param answers by node id, from one round of asking
     * @return the cluster's record, which may list this node on another disk or not at all, or nothing if the voter must go on waiting
     * @throws StartupException if it can never be a founder
     */
    static Optional<ClusterBootstrap> decide(Voter self, SortedSet<Integer> listed, Map<Integer, Meeting> answers) {
        for (Meeting answer : answers.values()) {
            if (answer.hasFounding()) {
                return Optional.of(ClusterBootstrap.decode(answer.getFounding()));
            }
        }
        List<Voter> founders = new ArrayList<>(List.of(self));
        answers.forEach((nodeId, answer) -> {
            if (!answer.getListedVotersList().equals(List.copyOf(listed))) {
                throw new StartupException(
                        "Node %s lists the voters %s and this node lists %s: give every node the same 'controller.quorum.voters'."
                                .formatted(nodeId, answer.getListedVotersList(), listed));
            }
            founders.add(ClusterBootstrap.decodeVoter(answer.getVoter()));
        });
        return founders.size() == listed.size() ? Optional.of(ClusterBootstrap.by(founders)) : Optional.empty();
    }
}
