package io.tideline.broker.control.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.metadata.controller.CreateRequest;
import io.tideline.metadata.controller.DeleteRequest;
import io.tideline.metadata.controller.PartitionCreationRequest;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.topic.NewPartitions;
import io.tideline.metadata.topic.TopicDefaults;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.AlterNodeRequest;
import io.tideline.protocol.message.AlterUpgradeRequest;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.MetadataRequest;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.MalformedException;
import java.util.List;
import java.util.OptionalInt;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class AdminCallsTest {
    private static final UUID ID = new UUID(1, 2);
    private static final UUID TOPIC_ID = new UUID(3, 4);
    private static final Refusal WHY = new Refusal(ErrorCode.REQUEST_TIMED_OUT, "Try again.");

    @Test
    void topicCallsKeepTheMessagesThatTheFirstReleaseReads() {
        TopicDefaults defaults = new TopicDefaults(1, OptionalInt.of(3), OptionalInt.empty());
        CreateRequest create = new CreateRequest(ID, List.of(TopicSpec.of("orders", 2, 3)), defaults, false);
        PartitionCreationRequest grow =
                new PartitionCreationRequest(ID, List.of(NewPartitions.upTo("orders", 4)), true);
        DeleteRequest delete = new DeleteRequest(ID, List.of("orders"), List.of(TOPIC_ID));

        assertThat(roundTrip(AdminCalls.CREATE_TOPICS, create).hasCreate()).isTrue();
        assertThat(roundTrip(AdminCalls.CREATE_PARTITIONS, grow).hasGrow()).isTrue();
        assertThat(roundTrip(AdminCalls.DELETE_TOPICS, delete).hasDelete()).isTrue();
        assertThat(AdminCalls.DELETE_TOPICS.refuse(delete, WHY))
                .containsExactly(
                        new TopicOutcome.Refused("orders", null, WHY), new TopicOutcome.Refused(null, TOPIC_ID, WHY));
    }

    @Test
    void otherCallsTravelAsClientsSendThem() {
        assertThat(roundTrip(AdminCalls.ALTER_NODE, new AlterNodeRequest(2, "MAINTENANCE"))
                        .hasForwarded())
                .isTrue();
    }

    @Test
    void apiThatIsNewerThanTheClusterNeedsAnUpgradedController() {
        assertThat(encode(AdminCalls.ALTER_UPGRADE, new AlterUpgradeRequest("HOLD"))
                        .version())
                .isEqualTo(ClusterVersion.NEWEST);
        assertThat(encode(AdminCalls.ALTER_NODE, new AlterNodeRequest(2, "NORMAL"))
                        .version())
                .isEqualTo(ClusterVersion.V1);
    }

    @Test
    void controllerTakesNoApiThatIsNotDeclared() {
        NodeMessage metadata = new KafkaApiCodec<>(Apis.METADATA)
                .encode(MetadataRequest.builder().build(), ClusterVersion.V1, () -> ID)
                .message();

        assertThatThrownBy(() -> AdminCalls.receive(metadata))
                .isInstanceOf(MalformedException.class)
                .hasMessageContaining("a call of API 3 cannot be passed on");
    }

    /** Takes a request to the controller and a refusal back, and returns the message that carried the request. */
    private static <RequestT, ResponseT> NodeMessage roundTrip(AdminCall<RequestT, ResponseT> call, RequestT request) {
        AdminCodec.Outgoing<ResponseT> sent = encode(call, request);
        assertThat(AdminCalls.receive(sent.message()).call()).isSameAs(call);
        AdminCall.Received<RequestT, ResponseT> received =
                call.receive(sent.message()).orElseThrow();
        assertThat(received.incoming().request()).isEqualTo(request);

        AdminReply reply = received.reply(call.refuse(request, WHY));
        assertThat(Ids.decode(reply.getRequestId())).isEqualTo(sent.requestId());
        assertThat(sent.decodeResponse().apply(reply)).isEqualTo(call.refuse(request, WHY));
        return sent.message();
    }

    private static <RequestT, ResponseT> AdminCodec.Outgoing<ResponseT> encode(
            AdminCall<RequestT, ResponseT> call, RequestT request) {
        return call.codec().encode(request, ClusterVersion.V1, () -> new UUID(5, 6));
    }
}
