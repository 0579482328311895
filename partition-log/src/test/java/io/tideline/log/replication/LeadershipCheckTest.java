package io.tideline.log.replication;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LeadershipCheckTest {
    private final TestCluster cluster = new TestCluster(1, 60_000);
    private final TestNode a = cluster.a;
    private final TestNode b = cluster.b;
    private final TestNode c = cluster.c;
    private final List<Boolean> answers = new ArrayList<>();

    @Test
    void aLeaderIsConfirmedOnlyOnceEveryInSyncFollowerHasAnswered() {
        cluster.hold(c, a);
        confirm();
        assertThat(answers).isEmpty();

        cluster.resume(c, a);

        assertThat(answers).containsExactly(true);
    }

    @Test
    void answersGivenBeforeAQuestionWasAskedDoNotCountForIt() {
        cluster.hold(b, a);
        cluster.hold(c, a);
        confirm();
        cluster.hold(a, b);
        confirm();

        cluster.resume(b, a);
        cluster.resume(c, a);
        assertThat(answers).containsExactly(true);

        cluster.pass(2_100);
        assertThat(answers).containsExactly(true, false);
    }

    @Test
    void aFollowerThatIsDownAndStillInTheIsrMayHaveReturnedUnheardOf() {
        cluster.kill(c);
        cluster.kill(b);

        confirm();
        cluster.pass(2_100);

        assertThat(answers).containsExactly(false);
    }

    @Test
    void aFollowerThatLeavesTheIsrIsNotWaitedFor() {
        cluster.hold(c, a);
        confirm();

        cluster.kill(c);

        assertThat(answers).containsExactly(true);
    }

    @Test
    void aLeadershipThatEndsIsNotConfirmed() {
        cluster.hold(a, b);
        confirm();

        cluster.elect(b);

        assertThat(answers).containsExactly(false);
    }

    @Test
    void aProbeThatWasLostWithItsConnectionIsSentAgain() {
        cluster.hold(a, c);
        confirm();
        cluster.network.reset(c);

        cluster.resume(a, c);

        assertThat(answers).containsExactly(true);
    }

    @Test
    void anIdleLeaderWaitsTwoSecondsForAnAnswer() {
        cluster.pass(500);
        cluster.hold(c, a);
        confirm();

        cluster.pass(1_900);
        assertThat(answers).isEmpty();
        cluster.pass(100);
        assertThat(answers).containsExactly(false);
    }

    private void confirm() {
        a.leader().confirm(answers::add);
        cluster.settle();
    }
}
