package io.tideline.metadata.controller;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.records.FenceCause;
import io.tideline.metadata.topic.TopicLimits;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CommitTest {
    @Test
    void deposedControllerNeverRefusesFromOldState() {
        Cluster cluster = Cluster.of(3);
        cluster.create("orders", 1, 3);
        Controller deposed = cluster.controller;

        CompletableFuture<List<TopicOutcome>> reply =
                deposed.createTopics(cluster.creation(TopicSpec.of("orders", 1, 3)));
        assertThat(reply).as("a refusal before its entry commits").isNotDone();
        FakeLog.Offer cutOff = cluster.log.intercept();
        cluster.controller = cluster.newController();
        cluster.delete("orders");
        cluster.log.commit(cutOff);
        assertThat(reply).isNotDone();

        deposed.resign();
        assertThat(reply).isCancelled();
    }

    @Test
    void entryOfADeposedControllerThatCommitsLateChangesNothing() {
        Cluster cluster = Cluster.of(3);
        cluster.controller.createTopics(cluster.creation(TopicSpec.of("orders", 3, 3)));
        FakeLog.Offer late = cluster.log.intercept();
        cluster.replaceController();
        cluster.fence(1);

        cluster.log.commit(late);

        assertThat(cluster.image().topics()).isEmpty();
    }

    @Test
    void decisionsThatArriveDuringACommitShareTheNextEntryAndSeeEachOther() {
        Cluster cluster = Cluster.of(3);
        int entries = cluster.log.committed().size();

        cluster.controller.createTopics(cluster.creation(TopicSpec.of("first", 1, 3)));
        var created = cluster.controller.createTopics(cluster.creation(TopicSpec.of("second", 1, 3)));
        var again = cluster.controller.createTopics(cluster.creation(TopicSpec.of("second", 1, 3)));
        cluster.controller.createTopics(cluster.creation(TopicSpec.of("third", 1, 3)));

        assertThat(cluster.committed(created).get(0)).isInstanceOf(TopicOutcome.Done.class);
        assertThat(cluster.committed(again).get(0)).isInstanceOf(TopicOutcome.Refused.class);
        assertThat(cluster.log.committed()).hasSize(entries + 2);
    }

    @Test
    void writeThatFailsAndYetCommitsIsAnsweredAsDone() {
        Cluster cluster = Cluster.of(3);
        var reply = cluster.controller.createTopics(cluster.creation(TopicSpec.of("orders", 1, 3)));
        FakeLog.Offer unknown = cluster.log.intercept();

        unknown.whenKnown().accept(false);
        cluster.log.apply(unknown.entry());

        assertThat(cluster.committed(reply))
                .containsExactly(cluster.topic("orders").summary());
    }

    @Test
    void newControllerFinishesAFencingThatWasCutOffBetweenItsPieces() {
        Cluster cluster = Cluster.of(3, 500);
        cluster.create("orders", 90, 3);
        cluster.controller.fence(1, cluster.epochOf(1), FenceCause.FENCE_CAUSE_REFUSED);
        cluster.log.commit(cluster.log.intercept());
        assertThat(cluster.log.intercept().entry().getSerializedSize()).isLessThan(520);
        assertThat(cluster.image().load(1).leading()).isPositive();

        cluster.replaceController();

        assertThat(cluster.topic("orders").partitions())
                .allSatisfy(partition -> assertThat(partition.leader()).isIn(2, 3));
    }

    @Test
    void controllerThatCannotCommitTurnsCallsAwayButStillTakesAFencing() {
        Cluster cluster = Cluster.of(3);
        DeleteRequest request = new DeleteRequest(cluster.newId(), List.of("orders"), List.of());
        var replies = Stream.generate(() -> cluster.controller.deleteTopics(request))
                .limit(5000)
                .toList();

        cluster.fence(2);

        assertThat(replies.get(0)).isCompleted();
        assertThat(replies.get(4999)).isCancelled();
        assertThat(cluster.image().isLive(2)).isFalse();
    }

    @Test
    void largestAllowedTopicFitsInOneRaftEntry() {
        Cluster cluster = Cluster.of(1);
        IntStream.range(0, TopicLimits.MAX_REPLICAS).forEach(i -> cluster.start(Integer.MAX_VALUE - i));

        cluster.create("wide", TopicLimits.MAX_TOPIC_PARTITIONS, TopicLimits.MAX_REPLICAS);

        assertThat(cluster.log.committed())
                .allSatisfy(entry -> assertThat(entry.getSerializedSize()).isLessThan(3 << 20));
    }
}
