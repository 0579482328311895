package io.tideline.broker.control.session;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.tideline.broker.listener.EmbeddedRequests;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.protocol.message.AlterConfigsRequest;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.version.Feature;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.Message;
import io.tideline.protocol.wire.RequestHeader;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** Converts a client's request that the controller answers itself, and the answer, to and from the peer link's form. */
final class ForwardCodec {
    static final List<Api<?, ?>> FORWARDED = List.of(
            Apis.ALTER_CONFIGS,
            Apis.INCREMENTAL_ALTER_CONFIGS,
            Apis.ELECT_LEADERS,
            Apis.ALTER_PARTITION_REASSIGNMENTS,
            Apis.ALTER_NODE,
            Apis.CREATE_ACLS,
            Apis.DELETE_ACLS,
            Apis.ALTER_USER_SCRAM_CREDENTIALS,
            Apis.ALTER_CLIENT_QUOTAS,
            Apis.ADD_RAFT_VOTER,
            Apis.REMOVE_RAFT_VOTER,
            Apis.DESCRIBE_QUORUM,
            Apis.ALTER_UPGRADE);

    record Forwarded(Api<?, Message> api, int version, Message request) {
        ByteString encode(Message response) {
            return EmbeddedRequests.ofResponse(api, version, response);
        }
    }

    private ForwardCodec() {}

    static <T extends Message> NodeMessage encode(UUID id, Api<T, ?> api, T request, ClusterVersion version) {
        return NodeMessage.newBuilder()
                .setForwarded(ForwardedCall.newBuilder()
                        .setRequestId(Ids.encode(id))
                        .setRequest(EmbeddedRequests.ofRequest(api, request, version)))
                .build();
    }

    /** Those that a request asks for. */
    static List<Feature> featuresOf(Message request) {
        Stream<String> settings = Stream.empty();
        if (request instanceof AlterConfigsRequest whole) {
            settings = whole.resources().stream()
                    .flatMap(resource -> resource.configs().stream())
                    .map(config -> config.name());
        } else if (request instanceof IncrementalAlterConfigsRequest edits) {
            settings = edits.resources().stream()
                    .flatMap(resource -> resource.configs().stream())
                    .map(config -> config.name());
        }
        return TopicConfig.featuresOf(settings).distinct().toList();
    }

    @SuppressWarnings("unchecked") // The controller answers each request with its API's response.
    static Forwarded decode(ForwardedCall call) {
        ByteBuf frame = Unpooled.wrappedBuffer(call.getRequest().asReadOnlyByteBuffer());
        RequestHeader header = RequestHeader.read(frame);
        Api<?, ?> api = FORWARDED.stream()
                .filter(one -> one.key() == header.apiKey() && one.supports(header.apiVersion()))
                .findAny()
                .orElseThrow(() -> new MalformedException("a call of API " + header.apiKey() + " cannot be passed on"));
        return new Forwarded((Api<?, Message>) api, header.apiVersion(), api.readRequest(frame, header.apiVersion()));
    }

    static <R extends Message> R decode(Api<?, R> api, AdminReply reply, ClusterVersion version) {
        return EmbeddedRequests.toResponse(api, reply.getResponse(), version);
    }
}
