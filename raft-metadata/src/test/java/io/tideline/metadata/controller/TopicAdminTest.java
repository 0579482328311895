package io.tideline.metadata.controller;

import static io.tideline.metadata.controller.Cluster.refusalOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.metadata.topic.TopicDefaults;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.Refusal;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicAdminTest {
    private final Cluster cluster = Cluster.of(3);

    @Test
    void topicMadeAgainWhileANodeIsDownSharesNoPartitionWithTheOldOne() {
        PartitionId old = cluster.createOn("orders", 1, 2, 3);
        cluster.fence(3);

        cluster.delete("orders");
        PartitionId again = cluster.createOn("orders", 1, 2, 3);
        cluster.start(3);

        assertThat(cluster.image().partition(old)).isEmpty();
        assertThat(cluster.image().load(3).replicas()).containsExactly(again);
    }

    @Test
    void creationSentAgainToANewControllerReportsItsOwnSuccess() {
        CreateRequest request = cluster.creation(TopicSpec.of("orders", 2, 3));
        List<TopicOutcome> first = cluster.create(request);
        cluster.replaceController();

        assertThat(cluster.create(request)).isEqualTo(first);
    }

    @Test
    void creationSentAgainDoesNotReviveATopicDeletedMeanwhile() {
        CreateRequest request = cluster.creation(TopicSpec.of("orders", 2, 3));
        cluster.create(request);
        cluster.delete("orders");

        cluster.create(request);

        assertThat(cluster.image().topics()).isEmpty();
    }

    @Test
    void deletionSentAgainReportsItsOwnSuccessAndSparesANamesake() {
        cluster.create("orders", 1, 3);
        UUID audit = cluster.create("audit", 1, 3).id();
        DeleteRequest request = new DeleteRequest(cluster.newId(), List.of("orders"), List.of(audit));
        List<TopicOutcome> first = cluster.delete(request);
        cluster.replaceController();
        Topic namesake = cluster.create("orders", 1, 3);

        assertThat(cluster.delete(request)).isEqualTo(first).hasOnlyElementsOfType(TopicOutcome.Done.class);
        assertThat(cluster.image().topics()).containsExactly(namesake);
    }

    @Test
    void deletionRefusesWhatIsUnknownOrNamedTwice() {
        UUID orders = cluster.create("orders", 1, 3).id();

        List<TopicOutcome> outcomes = cluster.delete(
                new DeleteRequest(cluster.newId(), List.of("missing", "orders"), List.of(cluster.newId(), orders)));

        assertThat(outcomes)
                .extracting(outcome -> refusalOf(outcome).error())
                .containsExactly(
                        ErrorCode.UNKNOWN_TOPIC_OR_PARTITION,
                        ErrorCode.INVALID_REQUEST,
                        ErrorCode.UNKNOWN_TOPIC_ID,
                        ErrorCode.INVALID_REQUEST);
        assertThat(cluster.image().topics()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
                    ""      | 1          | 1  | INVALID_TOPIC_EXCEPTION    | cannot be empty
                    ..      | 1          | 1  | INVALID_TOPIC_EXCEPTION    | cannot be named
                    a/b     | 1          | 1  | INVALID_TOPIC_EXCEPTION    | contains '/'
                    web.log | 1          | 1  | TOPIC_ALREADY_EXISTS       | already exists
                    web_log | 1          | 1  | INVALID_TOPIC_EXCEPTION    | differs from topic 'web.log'
                    orders  | 0          | 1  | INVALID_PARTITIONS         | from 1 to 10000
                    orders  | 2147483647 | 1  | INVALID_PARTITIONS         | from 1 to 10000
                    orders  | 1          | -2 | INVALID_REPLICATION_FACTOR | from 1 to 3
                    orders  | 1          | 5  | INVALID_REPLICATION_FACTOR | the cluster has 3 nodes
                    """)
    void badTopicIsRefusedWithItsCause(String name, int partitions, int replicas, ErrorCode error, String cause) {
        cluster.create("web.log", 1, 1);

        assertRefused(TopicSpec.of(name, partitions, replicas), error, cause);
    }

    @Test
    void refusalShowsAStrangeNameEscapedAndCutShort() {
        assertRefused(TopicSpec.of("a\nb", 1, 1), ErrorCode.INVALID_TOPIC_EXCEPTION, "'a\\u000ab'");
        assertThat(refusalOf(cluster.create(TopicSpec.of("a".repeat(30_000), 1, 1)))
                        .message())
                .hasSizeLessThan(400);
    }

    @Test
    void badAssignmentIsRefusedWithItsCause() {
        cluster.fence(3);
        Map.<String, Map<Integer, List<Integer>>>of(
                        "partition 0 is missing", Map.of(1, List.of(1)),
                        "has 0 replicas", Map.of(0, List.of()),
                        "the same number", Map.of(0, List.of(1), 1, List.of(1, 2)),
                        "names node 9", Map.of(0, List.of(1, 9)),
                        "names node 1 twice", Map.of(0, List.of(1, 1)),
                        "only nodes that are down", Map.of(0, List.of(3)))
                .forEach((cause, assignment) -> assertRefused(
                        new TopicSpec("orders", -1, -1, assignment, Map.of()),
                        ErrorCode.INVALID_REPLICA_ASSIGNMENT,
                        cause));
        assertRefused(
                new TopicSpec("orders", 1, -1, Map.of(0, List.of(1)), Map.of()),
                ErrorCode.INVALID_REQUEST,
                "one or the other");
    }

    @Test
    void eachTopicOfARequestStandsOrFallsAlone() {
        List<TopicOutcome> outcomes = cluster.create(cluster.creation(
                TopicSpec.of("twice", 1, 1),
                TopicSpec.of("big", 6000, 1),
                TopicSpec.of("twice", 2, 1),
                TopicSpec.of("bigger", 6000, 1)));

        assertThat(refusalOf(outcomes.get(0)).error()).isEqualTo(ErrorCode.INVALID_REQUEST);
        assertThat(outcomes.get(2)).isEqualTo(outcomes.get(0));
        assertThat(refusalOf(outcomes.get(3)).message()).contains("one request may create 10000");
        assertThat(cluster.image().topics()).extracting(Topic::name).containsExactly("big");
    }

    @Test
    void validationReportsWhatWouldBeCreatedAndCreatesNothing() {
        TopicDefaults defaults = new TopicDefaults(4, OptionalInt.empty(), OptionalInt.empty());

        List<TopicOutcome> outcomes = cluster.create(
                new CreateRequest(cluster.newId(), List.of(TopicSpec.of("orders", -1, -1)), defaults, true));

        assertThat(outcomes)
                .containsExactly(
                        new TopicOutcome.Done("orders", null, 4, 3, TopicConfig.DEFAULTS.withDefaultReplicas()));
        assertThat(cluster.image().topics()).isEmpty();
    }

    @Test
    void askingNodesMinimumIsCappedAndStaysWithTheTopic() {
        TopicDefaults defaults = new TopicDefaults(1, OptionalInt.of(2), OptionalInt.of(3));

        cluster.create(new CreateRequest(cluster.newId(), List.of(TopicSpec.of("orders", -1, -1)), defaults, false));

        assertThat(cluster.topic("orders").config().minInSyncReplicas(3, Map.of()))
                .isEqualTo(2);
        assertThat(cluster.topic("orders").config().minInSyncReplicas(2, Map.of()))
                .isEqualTo(2);
    }

    @Test
    void deletionIsAnsweredWithoutTheTopicsSettings() {
        cluster.create(new TopicSpec("orders", 1, 1, Map.of(), Map.of("retention.ms", "1")));
        DeleteRequest request = new DeleteRequest(cluster.newId(), List.of("orders"), List.of());

        for (int attempt = 0; attempt < 2; attempt++) {
            assertThat(((TopicOutcome.Done) cluster.delete(request).get(0)).config())
                    .isEqualTo(TopicConfig.DEFAULTS);
        }
    }

    @Test
    void offsetsTopicIsCreatedForANodeAndNeverForAClient() {
        assertRefused(InternalTopic.OFFSETS.definition(), ErrorCode.INVALID_TOPIC_EXCEPTION, "it is internal");
        assertRefused(
                TopicSpec.of("._consumer.offsets", 1, 1), ErrorCode.INVALID_TOPIC_EXCEPTION, "the internal topic");

        cluster.createOffsetsTopic();

        TopicConfig config = cluster.topic(InternalTopic.OFFSETS.topicName()).config();
        assertThat(config.appendRules(Map.of()).compacted()).isTrue();
        assertThat(config.cleaning(Map.of()).segmentBytes()).isEqualTo(16_777_216);
        assertThat(refusalOf(cluster.createOffsetsTopic()).error()).isEqualTo(ErrorCode.TOPIC_ALREADY_EXISTS);
    }

    @Test
    void offsetsTopicIsDeletedNeitherByNameNorById() {
        UUID id = cluster.createOffsetsTopic().id();

        TopicOutcome byName = cluster.delete(InternalTopic.OFFSETS.topicName());
        TopicOutcome byId = cluster.delete(new DeleteRequest(cluster.newId(), List.of(), List.of(id)))
                .get(0);

        assertThat(refusalOf(byName).error()).isEqualTo(ErrorCode.INVALID_TOPIC_EXCEPTION);
        assertThat(byId).isEqualTo(byName);
        assertThat(cluster.image().topic(id)).isPresent();
    }

    private void assertRefused(TopicSpec topic, ErrorCode error, String cause) {
        long version = cluster.image().version();

        Refusal refusal = refusalOf(cluster.create(topic));

        assertThat(refusal.error()).isEqualTo(error);
        assertThat(refusal.message()).contains(cause);
        assertThat(cluster.image().version()).isEqualTo(version);
    }

    @Test
    void controllersFileAndThenTheLiveDefaultSetTheMinimumOfTopicsThatExist() {
        Cluster three = Cluster.of(3);
        Topic topic = three.create("orders", 1, 3);
        IntSupplier minimum = () -> topic.minInSyncReplicas(topic.partitions().get(0), three.image());

        three.settings = new ControllerSettings(
                true, true, Map.of("min.insync.replicas", "3", "unclean.leader.election.enable", "true"));
        three.controller = three.newController();
        three.pass(Controller.TICK_MILLIS);
        assertThat(minimum.getAsInt()).isEqualTo(3);
        assertThat(topic.config().uncleanElection(three.image().settings().clusterDefaults()))
                .isTrue();
        assertThat(three.image().settings().topicDefaults(2, Map.of("min.insync.replicas", "2")))
                .containsEntry("min.insync.replicas", "3");

        three.setOnEveryNode("min.insync.replicas", "1");
        assertThat(minimum.getAsInt()).isOne();
    }
}
