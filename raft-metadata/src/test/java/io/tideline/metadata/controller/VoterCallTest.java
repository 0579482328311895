package io.tideline.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.VoterSet;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.AlterNodeRequest;
import io.tideline.protocol.message.AlterNodeResponse;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VoterCallTest {
    @Test
    void refusalsSayWhyAndChangeNothing() {
        Cluster cluster = withVoters(1);
        cluster.fence(3);

        assertRefused(cluster, removal(1), ErrorCode.INVALID_REQUEST, "the last one");
        assertRefused(cluster, removal(2), ErrorCode.VOTER_NOT_FOUND, "The voters are [1]");
        assertRefused(cluster, addition(1), ErrorCode.DUPLICATE_VOTER, "one already");
        assertRefused(cluster, addition(3), ErrorCode.BROKER_NOT_AVAILABLE, "it is down");
        assertRefused(cluster, addition(9), ErrorCode.BROKER_ID_NOT_REGISTERED, "no such node");
        assertRefused(cluster, addition(-1), ErrorCode.BROKER_ID_NOT_REGISTERED, "no such node");
        assertRefused(cluster, removal(-1), ErrorCode.VOTER_NOT_FOUND, "not one");
        assertRefused(
                cluster,
                new VoterChange(UUID.randomUUID(), "other", 2, true),
                ErrorCode.INCONSISTENT_CLUSTER_ID,
                "'other'");
        assertRefused(withVoters(1, 2, 3, 4, 5), addition(6), ErrorCode.INVALID_REQUEST, "the limit");
    }

    @Test
    void voterThatIsNeededForAMajorityStaysAndOneThatIsDownMayGo() {
        Cluster cluster = withVoters(1, 2, 3);
        var withoutAVote = cluster.controller.changeVoters(removal(2), Set.of(3), Optional.empty());
        cluster.log.commitAll();
        assertThat(withoutAVote.join().orElseThrow().message()).contains("[3] cannot vote");
        cluster.fence(3);

        assertRefused(cluster, removal(2), ErrorCode.INVALID_REQUEST, "would have no majority");
        var removal = ask(cluster, removal(3));
        finish(cluster);

        assertThat(removal).isCompletedWithValue(Optional.empty());
        assertThat(cluster.controller.voters().settled()).containsExactly(1, 2);
    }

    @Test
    void changeHoldsUpOthersAndIsAnsweredByWhicheverControllerIsAskedAgain() {
        Cluster cluster = withVoters(1);
        VoterChange request = addition(2);
        var first = ask(cluster, request);
        assertRefused(cluster, addition(3), ErrorCode.INVALID_REQUEST, "node 2 is still being added");

        cluster.replaceController();
        finish(cluster);

        assertThat(first).isCompletedExceptionally();
        assertThat(ask(cluster, request)).isCompletedWithValue(Optional.empty());
        assertRefused(cluster, addition(2), ErrorCode.DUPLICATE_VOTER, "one already");
    }

    @Test
    void lateWordOfAChangeThatWasCalledOffDoesNothing() {
        Cluster cluster = withVoters(1);
        ask(cluster, addition(2));
        VoterSet adding = cluster.controller.voters();
        ask(cluster, removal(2));

        cluster.controller.votersChanged(adding);
        cluster.log.commitAll();

        assertThat(cluster.controller.voters().leaving()).isEqualTo(2);
    }

    @Test
    void onlyTheVotersOfTheMomentCannotBeDecommissioned() {
        Cluster cluster = withVoters(1);
        ask(cluster, addition(2));
        finish(cluster);
        ask(cluster, removal(1));
        finish(cluster);

        assertThat(decommission(cluster, 2).errorMessage()).contains("it is a voter");
        assertThat(decommission(cluster, 1).errorCode()).isZero();
        assertRefused(cluster, addition(1), ErrorCode.INVALID_REQUEST, "being decommissioned");
    }

    private static Cluster withVoters(Integer... voters) {
        Cluster cluster = new Cluster(Set.of(voters), 1 << 20);
        IntStream.rangeClosed(1, 6).forEach(cluster::start);
        return cluster;
    }

    private static VoterChange addition(int node) {
        return new VoterChange(UUID.randomUUID(), Cluster.ID, node, true);
    }

    private static VoterChange removal(int node) {
        return new VoterChange(UUID.randomUUID(), null, node, false);
    }

    private static CompletableFuture<Optional<Refusal>> ask(Cluster cluster, VoterChange request) {
        var reply = cluster.controller.changeVoters(request, Set.of(), Optional.empty());
        cluster.log.commitAll();
        return reply;
    }

    private static void finish(Cluster cluster) {
        cluster.controller.votersChanged(cluster.controller.voters());
        cluster.log.commitAll();
    }

    private static AlterNodeResponse decommission(Cluster cluster, int node) {
        var reply = cluster.controller.alterNode(new AlterNodeRequest(node, "DECOMMISSIONING"));
        cluster.log.commitAll();
        return reply.join();
    }

    private static void assertRefused(Cluster cluster, VoterChange request, ErrorCode error, String reason) {
        long version = cluster.image().version();

        Refusal refusal = ask(cluster, request).getNow(Optional.empty()).orElseThrow();

        assertThat(refusal.error()).isEqualTo(error);
        assertThat(refusal.message()).contains(reason);
        assertThat(cluster.image().version()).isEqualTo(version);
    }
}
