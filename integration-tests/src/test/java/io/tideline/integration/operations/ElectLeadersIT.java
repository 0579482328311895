package io.tideline.integration.operations;

import static io.tideline.integration.fixture.Batches.batch;
import static io.tideline.integration.fixture.Batches.values;
import static io.tideline.integration.operations.Operator.ofTopic;
import static io.tideline.integration.operations.Operator.result;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.harness.history.RecordingWriter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.ElectionType;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ElectionNotNeededException;
import org.apache.kafka.common.errors.EligibleLeadersNotAvailableException;
import org.apache.kafka.common.errors.PreferredLeaderNotAvailableException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ElectLeadersIT extends OnFourNodes {
    @Test
    void firstReplicaTakesOverOnRequestAndNoWriteFails() {
        String topic = ledBySecondReplica();
        try (RecordingWriter writer = writer(topic)) {
            writer.writeSteadily(200);
            writer.awaitProgress(5);
            assertThat(partition(topic).leaderId()).isEqualTo(2);

            operator.elect(ElectionType.PREFERRED, topic);

            awaitLeader(topic, 3);
            writer.awaitProgress(5);
            writer.finish();
            writer.readBack().assertIntact();
        }
    }

    @Test
    void requestForAllPartitionsAnswersForThoseThatNeededAnElection() {
        String displaced = ledBySecondReplica();
        String settled = topicOn(2, 3);

        Map<TopicPartition, Optional<Throwable>> results = result(
                operator.admin().electLeaders(ElectionType.PREFERRED, null).partitions());

        assertThat(results)
                .containsEntry(new TopicPartition(displaced, 0), Optional.empty())
                .doesNotContainKey(new TopicPartition(settled, 0));
        awaitLeader(displaced, 3);
    }

    @ParameterizedTest
    @EnumSource(ElectionType.class)
    void electionThatIsNotNeededOrHasNoPartitionIsRefused(ElectionType type) {
        String topic = topicOn(2, 3);
        MetadataResponsePartition before = partition(topic);

        assertThatThrownBy(() -> operator.elect(type, topic)).isInstanceOf(ElectionNotNeededException.class);
        assertThatThrownBy(() -> operator.elect(type, "nowhere")).isInstanceOf(UnknownTopicOrPartitionException.class);

        assertThat(partition(topic)).isEqualTo(before);
    }

    @Test
    void staleReplicaLeadsOnlyOnRequestOrByItsTopicsSetting() {
        String asked = topicOn(2, 3);
        String allowed = topicOn(2, 3);
        String allowedLater = topicOn(2, 3);
        List<String> topics = List.of(asked, allowed, allowedLater);
        operator.set(ofTopic(allowed), "unclean.leader.election.enable", true);
        topics.forEach(topic -> atLeader(topic).append(batch("on both")));
        cluster.node(3).stop();
        for (String topic : topics) {
            cluster.topics().awaitIsr(topic, 2);
            atLeader(topic).append(batch("on node 2 alone"));
        }
        cluster.node(2).stop();
        cluster.awaitMembership();
        assertThatThrownBy(() -> operator.elect(ElectionType.UNCLEAN, asked))
                .isInstanceOf(EligibleLeadersNotAvailableException.class);

        cluster.node(3).revive();
        cluster.awaitMembership();

        awaitLeader(allowed, 3);
        assertThat(partition(asked).leaderId()).isEqualTo(-1);
        assertThatThrownBy(() -> operator.elect(ElectionType.PREFERRED, asked))
                .isInstanceOf(PreferredLeaderNotAvailableException.class);

        operator.elect(ElectionType.UNCLEAN, asked);
        awaitLeader(asked, 3);
        assertThat(partition(allowedLater).leaderId()).isEqualTo(-1);

        operator.set(ofTopic(allowedLater), "unclean.leader.election.enable", true);
        awaitLeader(allowedLater, 3);

        topics.forEach(topic -> atLeader(topic).append(batch("on node 3")));
        cluster.heal();
        for (String topic : topics) {
            cluster.topics().awaitFullIsr(topic);
            operator.elect(ElectionType.PREFERRED, topic);
            awaitLeader(topic, 2);
            assertThat(values(atLeader(topic).fetch(0))).containsExactly("on both", "on node 3");
        }
    }

    private String ledBySecondReplica() {
        String topic = topicOn(2, 3);
        operator.move(topic, 3, 2);
        awaitReplicas(topic, 3, 2);
        return topic;
    }
}
