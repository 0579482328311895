package io.tideline.broker.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.broker.peer.Meeting;
import io.tideline.broker.startup.StartupException;
import io.tideline.metadata.quorum.Voter;
import io.tideline.protocol.Endpoint;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class BootstrapRulesTest {
    private static final SortedSet<Integer> LISTED = new TreeSet<>(List.of(1, 2, 3));
    private static final ClusterBootstrap FIRST = ClusterBootstrap.by(List.of(voter(1), voter(2), voter(3)));

    @Test
    void majorityIsNotEnoughToFoundACluster() {
        assertThat(BootstrapRules.decide(voter(1), LISTED, Map.of(2, empty(2)))).isEmpty();
    }

    @Test
    void votersThatHaveAllMetArriveAtTheSameCluster() {
        assertThat(BootstrapRules.decide(voter(1), LISTED, Map.of(2, empty(2), 3, empty(3))))
                .contains(FIRST);
        assertThat(BootstrapRules.decide(voter(3), LISTED, Map.of(1, empty(1), 2, empty(2))))
                .contains(FIRST);
    }

    @Test
    void voterThatCrashedBeforeItsRecordWasWrittenAdoptsAPeers() {
        assertThat(BootstrapRules.decide(voter(3), LISTED, Map.of(1, founded(1))))
                .contains(FIRST);
    }

    @Test
    void wipedVoterDoesNotTakeItsOldSeat() {
        Voter wiped = new Voter(3, new UUID(9, 9), voter(3).raftEndpoint());

        assertThat(BootstrapRules.decide(wiped, LISTED, Map.of(1, founded(1), 2, empty(2))))
                .contains(FIRST);
        assertThat(FIRST.includes(wiped)).isFalse();
    }

    @Test
    void votersWithDifferentListsFoundNothing() {
        Meeting other = empty(2).toBuilder().setListedVoters(2, 4).build();

        assertThatThrownBy(() -> BootstrapRules.decide(voter(1), LISTED, Map.of(2, other, 3, empty(3))))
                .isInstanceOf(StartupException.class)
                .hasMessageContaining("Node 2 lists the voters [1, 2, 4]");
    }

    private static Voter voter(int nodeId) {
        return new Voter(nodeId, new UUID(1, nodeId), new Endpoint("127.0.0.1", 9291 + nodeId));
    }

    private static Meeting empty(int nodeId) {
        return Meeting.newBuilder()
                .setVoter(ClusterBootstrap.encodeVoter(voter(nodeId)))
                .addAllListedVoters(LISTED)
                .build();
    }

    private static Meeting founded(int nodeId) {
        return empty(nodeId).toBuilder().setFounding(FIRST.encode()).build();
    }
}
