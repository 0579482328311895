package io.tideline.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeGroupsResponse;
import io.tideline.protocol.message.DescribeGroupsResponse.DescribedGroup;
import io.tideline.protocol.message.DescribeRebalancesRequest;
import io.tideline.protocol.message.DescribeRebalancesResponse;
import io.tideline.protocol.message.DescribeRebalancesResponse.LastRebalance;
import io.tideline.protocol.message.OffsetFetchRequest;
import io.tideline.protocol.wire.Api;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The second node coordinates a group whose last members read "orders". */
class GroupAdminTest extends OnFakeNodes {
    @BeforeEach
    void script() {
        coordinateGroupsOn(second);
        for (FakeNode node : List.of(first, second)) {
            node.on(
                    Apis.DESCRIBE_GROUPS,
                    any -> DescribeGroupsResponse.builder()
                            .groups(List.of(
                                    DescribedGroup.builder().groupState("Empty").build()))
                            .build());
            node.on(
                    Apis.DESCRIBE_REBALANCES,
                    any -> new DescribeRebalancesResponse(List.of(LastRebalance.builder()
                            .lastTopics(List.of("orders"))
                            .build())));
        }
    }

    @Test
    void lastTopicsTakeOneRequestToTheCoordinator() {
        actAsTideline(second);

        assertThat(lastTopics()).succeedsWithin(LIMIT).isEqualTo(List.of("orders"));

        assertThat(second.requests(OffsetFetchRequest.class)).isEmpty();
        assertThat(second.requests(DescribeRebalancesRequest.class)).hasSize(1);
    }

    @Test
    void kafkaIsNotAskedForLastTopics() {
        assertThat(lastTopics()).succeedsWithin(LIMIT).isEqualTo(List.of());

        assertThat(second.requests(DescribeRebalancesRequest.class)).isEmpty();
    }

    @Test
    void coordinatorThatIsLostWhileConnectingIsLookedUpAgain() throws IOException {
        actAsTideline(first);
        second.freeze();
        CompletableFuture<List<String>> topics = lastTopics();
        eventually().until(() -> second.connections() > 0);

        coordinateGroupsOn(first);
        second.close();

        assertThat(topics).succeedsWithin(LIMIT).isEqualTo(List.of("orders"));
    }

    @Test
    void descriptionHasTheLastTopicsThoughNoRebalanceIsRemembered() {
        actAsTideline(second);

        GroupAdmin.Group group = connect().admin().groups().describe("billing").join();

        assertThat(group.lastTopics()).containsExactly("orders");
        assertThat(group.lastRebalance()).isEmpty();
        assertThat(second.requests(DescribeRebalancesRequest.class)).hasSize(1);
    }

    @Test
    void groupCanBeMadeAsInTheFirstRelease() {
        assertThat(new GroupAdmin.Group("billing", "Empty", "", 1, List.of(), Optional.empty()).lastTopics())
                .isEmpty();
    }

    private CompletableFuture<List<String>> lastTopics() {
        return connect().admin().groups().lastTopics("billing");
    }

    private static void actAsTideline(FakeNode node) {
        node.on(Apis.API_VERSIONS, any -> FakeNode.versions(Api::maxVersion));
    }
}
