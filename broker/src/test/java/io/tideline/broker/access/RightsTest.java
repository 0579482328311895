package io.tideline.broker.access;

import static io.tideline.protocol.acl.AclOperation.DELETE;
import static io.tideline.protocol.acl.AclOperation.DESCRIBE;
import static io.tideline.protocol.acl.AclOperation.READ;
import static io.tideline.protocol.acl.AclOperation.WRITE;
import static io.tideline.protocol.acl.ResourceType.GROUP;
import static io.tideline.protocol.acl.ResourceType.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.broker.api.cluster.ClusterGuards;
import io.tideline.broker.api.group.GroupGuards;
import io.tideline.broker.config.AccessConfig;
import io.tideline.metadata.access.AclBinding;
import io.tideline.metadata.access.Acls;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.access.ResourcePattern;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import io.tideline.protocol.message.ListPartitionReassignmentsRequest;
import io.tideline.protocol.message.ListPartitionReassignmentsResponse;
import io.tideline.protocol.message.ListPartitionReassignmentsResponse.OngoingTopicReassignment;
import io.tideline.protocol.message.OffsetDeleteRequest;
import io.tideline.protocol.message.OffsetDeleteRequest.OffsetDeleteRequestTopic;
import io.tideline.protocol.text.RateLimitedLog;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RightsTest {
    private static final Caller ANN = new Caller("User:ann", "10.0.0.1", "CLIENTS");

    private ClusterImage image = ClusterImage.empty("cluster");
    private boolean openByDefault;

    @Test
    void superUserIsAboveADenial() {
        add(AclBinding.ANY_USER, "*", "*", AclOperation.ALL, false);

        assertThat(authorizer()
                        .rightsOf(new Caller("User:admin", "10.0.0.1", "CLIENTS"), "Fetch")
                        .sees("orders"))
                .isTrue();
        assertThat(ofAnn().sees("orders")).isFalse();
    }

    @Test
    void whereAllIsOpenByDefaultAnybodysAclClosesItsResource() {
        openByDefault = true;
        add("User:bob", "*", "pay-", READ, true);

        assertThat(ofAnn().allows(WRITE, TOPIC, "orders")).isTrue();
        assertThat(ofAnn().sees("pay-roll")).isFalse();
        assertThat(ofAnn().seesEveryTopic()).isFalse();
    }

    @Test
    void producerIdNeedsAWriteThatNoDenialCovers() {
        add("User:ann", "*", "pay-roll-", WRITE, true);
        add(AclBinding.ANY_USER, "*", "pay-", WRITE, false);
        assertThat(ofAnn().allowsOnSomeTopic(WRITE)).isFalse();

        add("User:ann", "*", "pay", WRITE, true);
        assertThat(ofAnn().allowsOnSomeTopic(WRITE)).isTrue();
    }

    @Test
    void membersSeeATopicTogetherOnlyIfEachDoesFromItsHost() {
        add("User:ann", "*", "*", READ, true);
        add(AclBinding.ANY_USER, "10.0.0.2", "pay-", DESCRIBE, false);
        Caller elsewhere = new Caller("User:ann", "10.0.0.2", "CLIENTS");

        assertThat(authorizer().visibleToAll(List.of(ANN))).accepts("orders", "pay-roll");
        assertThat(authorizer().visibleToAll(List.of(ANN, elsewhere)))
                .accepts("orders")
                .rejects("pay-roll");
    }

    @Test
    void movesOfHiddenTopicsAreNotListed() {
        image = image.with(record(new AclBinding(
                new ResourcePattern(ResourceType.CLUSTER, "kafka-cluster", false), "User:ann", "*", DESCRIBE, true)));
        add("User:ann", "*", "orders", READ, true);
        List<OngoingTopicReassignment> moves = Stream.of("orders", "pay-roll")
                .map(name -> new OngoingTopicReassignment(name, List.of()))
                .toList();

        assertThat(amended(
                                ClusterGuards.listMoves(new ListPartitionReassignmentsRequest(0, null), ofAnn()),
                                new ListPartitionReassignmentsResponse(0, (short) 0, null, moves))
                        .topics())
                .containsExactly(moves.get(0));
    }

    @Test
    void offsetsOfATopicThatMayNotBeReadAreNotDeleted() {
        image = image.with(
                record(new AclBinding(new ResourcePattern(GROUP, "readers", false), "User:ann", "*", DELETE, true)));
        add("User:ann", "*", "orders", READ, true);
        List<OffsetDeleteRequestTopic> topics = Stream.of("orders", "pay-roll")
                .map(name -> new OffsetDeleteRequestTopic(name, List.of()))
                .toList();

        assertThat(GroupGuards.deleteOffsets(new OffsetDeleteRequest("readers", topics), ofAnn()))
                .extracting("request")
                .isEqualTo(new OffsetDeleteRequest("readers", topics.subList(0, 1)));
    }

    @Test
    void denialsAreLoggedEscapedAndAtABoundedRate() {
        AtomicLong millis = new AtomicLong();
        List<String> lines = new ArrayList<>();
        Rights rights = new Rights(
                Acls.NONE,
                false,
                new Caller("User:a\nb", "10.0.0.1", "CLIENTS"),
                "Produce",
                new RateLimitedLog(20, Duration.ofSeconds(10), millis::get, lines::add));

        IntStream.range(0, 20 + 5).forEach(any -> rights.grants(WRITE, TOPIC, "x\ny"));
        millis.addAndGet(10_000);
        rights.grants(WRITE, TOPIC, "orders");

        assertThat(lines).hasSize(20 + 1).noneMatch(line -> line.contains("\n"));
        assertThat(lines.get(20))
                .startsWith("Denied WRITE on TOPIC 'orders'")
                .endsWith("after 5 denials that were not logged");
    }

    private static <RequestT, ResponseT> ResponseT amended(
            AuthorizationResult<RequestT, ResponseT> result, ResponseT response) {
        return ((AuthorizationResult.Amended<RequestT, ResponseT>) result)
                .amend()
                .apply(response);
    }

    /** For all topics, or for those with a prefix. */
    private void add(String principal, String host, String topics, AclOperation operation, boolean allows) {
        image = image.with(record(new AclBinding(
                new ResourcePattern(TOPIC, topics, !topics.equals("*")), principal, host, operation, allows)));
    }

    private static MetadataRecord record(AclBinding acl) {
        return MetadataRecord.newBuilder().setAcl(acl.encode()).build();
    }

    private Rights ofAnn() {
        return authorizer().rightsOf(ANN, "Fetch");
    }

    private Authorizer authorizer() {
        return new Authorizer(new AccessConfig(true, Set.of("User:admin"), openByDefault, Map.of()), () -> image);
    }
}
