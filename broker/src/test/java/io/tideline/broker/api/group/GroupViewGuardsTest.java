package io.tideline.broker.api.group;

import static io.tideline.protocol.acl.AclOperation.DESCRIBE;
import static io.tideline.protocol.acl.ResourceType.GROUP;
import static io.tideline.protocol.acl.ResourceType.TOPIC;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.broker.access.AuthorizationResult;
import io.tideline.broker.access.Authorizer;
import io.tideline.broker.access.Rights;
import io.tideline.broker.config.AccessConfig;
import io.tideline.coordinator.group.state.RebalanceDetail;
import io.tideline.metadata.access.AclBinding;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.access.ResourcePattern;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.protocol.message.DescribeGroupsRequest;
import io.tideline.protocol.message.DescribeGroupsResponse;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroup;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroupMember;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Ann learns of a group that she may describe. Members' bytes are encoded by Kafka's client. */
class GroupViewGuardsTest {
    private static final ByteBuffer NOTHING = ByteBuffer.allocate(0);
    private static final ByteBuffer SECRET = ByteBuffer.wrap("pay-roll".getBytes(UTF_8));
    private static final List<TopicPartition> ORDERS =
            List.of(new TopicPartition("orders", 0), new TopicPartition("orders", 1));

    private ClusterImage image = ClusterImage.empty("cluster");

    @BeforeEach
    void allowEverything() {
        add(new ResourcePattern(GROUP, "readers", false), true);
        add(new ResourcePattern(TOPIC, "*", false), true);
    }

    @ParameterizedTest
    @ValueSource(shorts = {0, 1, 2, 3})
    void assignorsUserDataIsOnlyForThoseWhoSeeEveryTopic(short version) {
        DescribedGroupMember member = member(subscription(SECRET, version), assignment(SECRET, version));
        assertThat(shown("consumer", member)).containsExactly(member);

        hidePayTopics();

        assertThat(shown("consumer", member))
                .containsExactly(member(subscription(null, version), assignment(null, version)));
    }

    @Test
    void fieldsOfALaterVersionAreLeftOut() {
        hidePayTopics();
        short known = 3;

        assertThat(shown("consumer", member(later(subscription(null, known)), later(assignment(null, known)))))
                .containsExactly(member(subscription(null, known), assignment(null, known)));
    }

    @Test
    void memberThatIsBetweenRoundsShowsWhatItHas() {
        hidePayTopics();

        assertThat(shown("consumer", member(NOTHING, assignment(SECRET, (short) 3))))
                .containsExactly(member(NOTHING, assignment(null, (short) 3)));
    }

    @Test
    void oneMemberWithAHiddenTopicOrUnreadableBytesHidesTheBytesOfAll() {
        hidePayTopics();
        DescribedGroupMember harmless = member(subscription(null, (short) 3), assignment(null, (short) 3));
        List<TopicPartition> hidden = List.of(new TopicPartition("pay-roll", 0));

        assertThat(List.of(
                        member(ConsumerProtocol.serializeSubscription(new Subscription(List.of("pay-roll"))), NOTHING),
                        member(
                                ConsumerProtocol.serializeSubscription(new Subscription(List.of(), null, hidden)),
                                NOTHING),
                        member(NOTHING, ConsumerProtocol.serializeAssignment(new Assignment(hidden))),
                        member(SECRET, NOTHING),
                        member(NOTHING, SECRET)))
                .allSatisfy(other -> assertThat(shown("consumer", harmless, other))
                        .containsExactly(member(NOTHING, NOTHING), member(NOTHING, NOTHING)));
    }

    @Test
    void bytesOfOtherProtocolsAreOnlyForThoseWhoSeeEveryTopic() {
        DescribedGroupMember worker = member(SECRET, SECRET);
        assertThat(shown("connect", worker)).containsExactly(worker);

        hidePayTopics();

        assertThat(shown("connect", worker)).containsExactly(member(NOTHING, NOTHING));
    }

    @Test
    void rebalanceNamesNoHiddenTopic() {
        RebalanceDetail reason = new RebalanceDetail("whole", null, "redacted");
        assertThat(told("User:ann", reason)).isEqualTo("whole");

        hidePayTopics();

        assertThat(told("User:ann", reason)).isEqualTo("redacted");
        assertThat(told("User:ann", new RebalanceDetail("whole", "pay-roll", "redacted")))
                .isEqualTo("redacted");
        assertThat(told("User:ann", new RebalanceDetail("whole", "orders", "redacted")))
                .isEqualTo("whole");
        assertThat(told("User:admin", reason)).isEqualTo("whole");
    }

    private String told(String principal, RebalanceDetail detail) {
        return GroupViewGuards.detailsFor(rightsOf(principal)).apply(detail);
    }

    private List<DescribedGroupMember> shown(String protocolType, DescribedGroupMember... members) {
        DescribedGroup group = DescribedGroup.builder()
                .groupId("readers")
                .protocolType(protocolType)
                .members(List.of(members))
                .build();
        AuthorizationResult<DescribeGroupsRequest, DescribeGroupsResponse> result =
                GroupViewGuards.describe(new DescribeGroupsRequest(List.of("readers"), false), rightsOf("User:ann"));
        return ((AuthorizationResult.Amended<DescribeGroupsRequest, DescribeGroupsResponse>) result)
                .amend()
                .apply(new DescribeGroupsResponse(0, List.of(group)))
                .groups()
                .get(0)
                .members();
    }

    private static DescribedGroupMember member(ByteBuffer subscription, ByteBuffer assignment) {
        return new DescribedGroupMember("m", null, "client", "/10.0.0.2", subscription, assignment);
    }

    private static ByteBuffer subscription(ByteBuffer userData, short version) {
        return ConsumerProtocol.serializeSubscription(
                new Subscription(List.of("orders"), userData, ORDERS, 7, Optional.of("rack")), version);
    }

    private static ByteBuffer assignment(ByteBuffer userData, short version) {
        return ConsumerProtocol.serializeAssignment(new Assignment(ORDERS, userData), version);
    }

    private static ByteBuffer later(ByteBuffer known) {
        return ByteBuffer.allocate(known.remaining() + SECRET.remaining())
                .put(known)
                .put(SECRET.duplicate())
                .putShort(0, (short) 9)
                .flip();
    }

    private void hidePayTopics() {
        add(new ResourcePattern(TOPIC, "pay-", true), false);
    }

    private void add(ResourcePattern pattern, boolean allows) {
        image = image.with(MetadataRecord.newBuilder()
                .setAcl(new AclBinding(pattern, "User:ann", "*", DESCRIBE, allows).encode())
                .build());
    }

    private Rights rightsOf(String principal) {
        return new Authorizer(new AccessConfig(true, Set.of("User:admin"), false, Map.of()), () -> image)
                .rightsOf(new Caller(principal, "10.0.0.1", "CLIENTS"), "DescribeGroups");
    }
}
