package io.tideline.log.replication;

import static io.tideline.log.fake.Batches.sequenced;
import static io.tideline.log.replication.CommitOutcome.COMMITTED;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.cleaning.CompactionRules;
import io.tideline.log.cleaning.LogPolicy;
import io.tideline.log.cleaning.Retention;
import io.tideline.log.fake.Batches;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.replication.TestNode.Write;
import io.tideline.protocol.ProducerIdLayout;
import io.tideline.protocol.record.Marker;
import io.tideline.protocol.record.RecordBatch;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** What a leader tells those who write to it, read from it and wait for it. */
class LeaderTest {
    private final TestCluster cluster = new TestCluster(1);
    private final TestNode a = cluster.a;
    private final TestNode b = cluster.b;
    private final TestNode c = cluster.c;
    private final List<CommitOutcome> deletions = new ArrayList<>();

    @Test
    void aRetryOfACommittedBatchIsAcknowledgedAtOnce() {
        a.write(sequenced(7, 0, 0, "first"));

        assertThat(a.write(sequenced(7, 0, 0, "first")).outcome).isEqualTo(COMMITTED);
    }

    @Test
    void aFollowerThatHasToBeRebuiltNoLongerCountsForWhatItReported() {
        a.write("deleted");
        a.leader().deleteBelow(1, deletions::add);
        cluster.hold(b, a);
        Write write = a.write("lost by C");
        c.losePower();
        c.disk = new MemoryDisk();
        cluster.hold(a, c);
        cluster.start(c);

        cluster.resume(b, a);
        assertThat(write.outcome).isNull();

        cluster.resume(a, c);
        assertThat(write.outcome).isEqualTo(COMMITTED);
        assertThat(c.values()).containsExactly("lost by C");
    }

    @Test
    void aNewLeaderThatIsTheWholeIsrCommitsItsLogAtOnce() {
        cluster.hold(b, a);
        cluster.hold(c, a);
        a.write("first");
        cluster.controller.minInSync = 1;

        cluster.controller.electUncleanly(a.id);
        cluster.settle();

        assertThat(a.highWatermark()).isEqualTo(1);
    }

    @Test
    void readersAreWokenByACommitAndByTheEndOfTheEpoch() {
        Leader leader = a.leader();
        List<Boolean> servedWhenWoken = new ArrayList<>();
        leader.watch(() -> servedWhenWoken.add(leader.servesReads()));

        a.write("first");
        assertThat(leader.hasEnded()).isFalse();
        cluster.elect(b);

        assertThat(servedWhenWoken).containsExactly(true, false);
        assertThat(leader.hasEnded()).isTrue();
    }

    @Test
    void aDeletionIsAnsweredWhenTheLeadersOwnSyncComesLast() {
        a.write("first");
        a.life.journal.hold();
        a.leader().deleteBelow(1, deletions::add);
        cluster.settle();
        assertThat(deletions).isEmpty();

        a.life.journal.resume();
        cluster.settle();
        assertThat(deletions).containsExactly(COMMITTED);
    }

    @Test
    void aDeletionThatIsUnderWayEndsWithTheEpoch() {
        a.write("first");
        cluster.hold(c, a);
        a.leader().deleteBelow(1, deletions::add);

        cluster.elect(b);

        assertThat(deletions).containsExactly(CommitOutcome.LEADERSHIP_ENDED);
    }

    @Test
    void retentionStopsAtTheLastStableOffset() {
        setPolicy(Optional.of(new Retention(1_000, Long.MAX_VALUE)), Optional.empty());
        RecordBatch open = sequenced(7, 0, 0, "in a transaction");
        open.stampTransactional();
        a.write(open);
        cluster.pass(3_000);
        assertThat(a.startOffset()).isZero();

        a.write(new Marker(7, (short) 0, true, 0, 1).toBatch(0));
        cluster.pass(3_000);
        assertThat(a.startOffset()).isEqualTo(2);
    }

    @Test
    void onlyATopicThatIsCompactedAndHasNoRetentionRefusesDeletions() {
        Optional<CompactionRules> compaction = Optional.of(new CompactionRules(1_000, 0, Long.MAX_VALUE, 0.5));
        assertThat(a.leader().allowsDeletion()).isTrue();

        setPolicy(Optional.empty(), compaction);
        assertThat(a.leader().allowsDeletion()).isFalse();

        setPolicy(Optional.of(Retention.FOR_EVER), compaction);
        assertThat(a.leader().allowsDeletion()).isTrue();
    }

    @Test
    void anUncleanElectionMayHaveLostEveryProducerThatExistedThen() {
        cluster.clockErrorMillis = Instant.parse("2030-01-01T00:00:00Z").toEpochMilli();
        cluster.pass(100);
        long newest = ProducerIdLayout.lastAt(cluster.wallMillis());
        cluster.elect(a);
        assertThat(a.leader().mayHaveForgotten(ProducerIdLayout.LAST_FOREIGN)).isTrue();
        assertThat(a.leader().mayHaveForgotten(newest)).isFalse();

        cluster.controller.electUncleanly(a.id);
        cluster.settle();

        assertThat(a.leader().mayHaveForgotten(newest)).isTrue();
        assertThat(a.leader().mayHaveForgotten(newest + 1)).isFalse();
    }

    @Test
    void aLeaderHasAllFollowersOnlyWhileEveryInSyncOneIsConnected() {
        assertThat(a.leader().hasAllFollowers()).isTrue();

        c.losePower();
        assertThat(a.leader().hasAllFollowers()).isFalse();

        cluster.controller.fence(c.id);
        cluster.settle();
        assertThat(a.leader().hasAllFollowers()).isTrue();
    }

    @Test
    void lagIsThatOfTheSlowestFollowerAndForAnUnheardOneCountsFromTheEpochsStart() {
        a.write("first");
        cluster.hold(c, a);
        a.write("second");
        a.write("third");
        assertThat(a.leader().followerLag()).isEqualTo(2);

        cluster.elect(a);
        a.write("fourth");
        assertThat(a.leader().followerLag()).isEqualTo(1);
    }

    private void setPolicy(Optional<Retention> retention, Optional<CompactionRules> compaction) {
        cluster.controller.setPolicy(LogPolicy.of(Batches.SEGMENTS, retention, compaction));
        cluster.settle();
    }
}
