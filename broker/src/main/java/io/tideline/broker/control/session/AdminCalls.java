package io.tideline.broker.control.session;

import io.tideline.metadata.controller.Controller;
import io.tideline.metadata.controller.CreateRequest;
import io.tideline.metadata.controller.DeleteRequest;
import io.tideline.metadata.controller.PartitionCreationRequest;
import io.tideline.metadata.controller.VoterChange;
import io.tideline.metadata.topic.NewPartitions;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.AddRaftVoterRequest;
import io.tideline.protocol.message.AddRaftVoterResponse;
import io.tideline.protocol.message.AlterClientQuotasRequest;
import io.tideline.protocol.message.AlterClientQuotasResponse;
import io.tideline.protocol.message.AlterConfigsRequest;
import io.tideline.protocol.message.AlterConfigsResponse;
import io.tideline.protocol.message.AlterNodeRequest;
import io.tideline.protocol.message.AlterNodeResponse;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest;
import io.tideline.protocol.message.AlterPartitionReassignmentsResponse;
import io.tideline.protocol.message.AlterUpgradeRequest;
import io.tideline.protocol.message.AlterUpgradeResponse;
import io.tideline.protocol.message.AlterUserScramCredentialsRequest;
import io.tideline.protocol.message.AlterUserScramCredentialsRequest.ScramCredentialDeletion;
import io.tideline.protocol.message.AlterUserScramCredentialsRequest.ScramCredentialUpsertion;
import io.tideline.protocol.message.AlterUserScramCredentialsResponse;
import io.tideline.protocol.message.AlterUserScramCredentialsResponse.AlterUserScramCredentialsResult;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.CreateAclsRequest;
import io.tideline.protocol.message.CreateAclsResponse;
import io.tideline.protocol.message.CreateAclsResponse.AclCreationResult;
import io.tideline.protocol.message.DeleteAclsRequest;
import io.tideline.protocol.message.DeleteAclsResponse;
import io.tideline.protocol.message.DeleteAclsResponse.DeleteAclsFilterResult;
import io.tideline.protocol.message.DescribeQuorumRequest;
import io.tideline.protocol.message.DescribeQuorumResponse;
import io.tideline.protocol.message.ElectLeadersRequest;
import io.tideline.protocol.message.ElectLeadersResponse;
import io.tideline.protocol.message.ElectLeadersResponse.PartitionResult;
import io.tideline.protocol.message.ElectLeadersResponse.ReplicaElectionResult;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest;
import io.tideline.protocol.message.IncrementalAlterConfigsResponse;
import io.tideline.protocol.message.RemoveRaftVoterRequest;
import io.tideline.protocol.message.RemoveRaftVoterResponse;
import io.tideline.protocol.version.Feature;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.Message;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;

/**
 * Every admin call that a node forwards to the controller. A declaration gives, in this order: the call's form in a
 * session, how many things a request names, the response that refuses a request, and the controller's decision.
 */
public final class AdminCalls {
    private static final List<AdminCall<?, ?>> DECLARED = new ArrayList<>();

    public static final AdminCall<CreateRequest, List<TopicOutcome>> CREATE_TOPICS = declare(AdminCall.of(
                    TopicCallCodec.CREATE,
                    request -> request.topics().size(),
                    (request, why) -> refuseTopics(request.topics().stream().map(TopicSpec::name), Stream.empty(), why),
                    by(Controller::createTopics))
            .needing(request -> TopicConfig.featuresOf(
                    request.topics().stream().flatMap(topic -> topic.configs().keySet().stream()))));

    public static final AdminCall<PartitionCreationRequest, List<TopicOutcome>> CREATE_PARTITIONS =
            declare(AdminCall.of(
                    TopicCallCodec.GROW,
                    request -> request.topics().size(),
                    (request, why) ->
                            refuseTopics(request.topics().stream().map(NewPartitions::topic), Stream.empty(), why),
                    by(Controller::createPartitions)));

    public static final AdminCall<DeleteRequest, List<TopicOutcome>> DELETE_TOPICS = declare(AdminCall.of(
            TopicCallCodec.DELETE,
            request -> request.names().size() + request.topicIds().size(),
            (request, why) -> refuseTopics(request.names().stream(), request.topicIds().stream(), why),
            by(Controller::deleteTopics)));

    public static final AdminCall<AlterConfigsRequest, AlterConfigsResponse> ALTER_CONFIGS = declare(forApi(
                    Apis.ALTER_CONFIGS,
                    request -> request.resources().size(),
                    AdminCalls::refuseConfigs,
                    by(Controller::alterConfigs))
            .needing(AdminCalls::featuresOfConfigs));

    public static final AdminCall<IncrementalAlterConfigsRequest, IncrementalAlterConfigsResponse>
            INCREMENTAL_ALTER_CONFIGS = declare(forApi(
                    Apis.INCREMENTAL_ALTER_CONFIGS,
                    request -> request.resources().size(),
                    AdminCalls::refuseConfigEdits,
                    by(Controller::incrementalAlterConfigs))
            .needing(AdminCalls::featuresOfConfigEdits));

    public static final AdminCall<ElectLeadersRequest, ElectLeadersResponse> ELECT_LEADERS = declare(forApi(
            Apis.ELECT_LEADERS,
            request -> namedIn(request).stream()
                    .mapToInt(topic -> topic.partitions().size())
                    .sum(),
            AdminCalls::refuseElections,
            by(Controller::electLeaders)));

    public static final AdminCall<AlterPartitionReassignmentsRequest, AlterPartitionReassignmentsResponse>
            ALTER_PARTITION_REASSIGNMENTS = declare(forApi(
            Apis.ALTER_PARTITION_REASSIGNMENTS,
            request -> request.topics().stream()
                    .mapToInt(topic -> topic.partitions().size())
                    .sum(),
            (request, why) -> AlterPartitionReassignmentsResponse.builder()
                    .errorCode(why.error().code())
                    .errorMessage(why.message())
                    .build(),
            by(Controller::alterPartitionReassignments)));

    public static final AdminCall<AlterNodeRequest, AlterNodeResponse> ALTER_NODE = declare(forApi(
            Apis.ALTER_NODE,
            request -> 1,
            (request, why) -> new AlterNodeResponse(why.error().code(), why.message()),
            by(Controller::alterNode)));

    public static final AdminCall<AlterUpgradeRequest, AlterUpgradeResponse> ALTER_UPGRADE = declare(forApi(
            Apis.ALTER_UPGRADE,
            request -> 1,
            (request, why) -> new AlterUpgradeResponse(why.error().code(), why.message()),
            by(Controller::alterUpgrade)));

    public static final AdminCall<CreateAclsRequest, CreateAclsResponse> CREATE_ACLS = declare(forApi(
            Apis.CREATE_ACLS,
            request -> request.creations().size(),
            AdminCalls::refuseAclCreations,
            by(Controller::createAcls)));

    public static final AdminCall<DeleteAclsRequest, DeleteAclsResponse> DELETE_ACLS = declare(forApi(
            Apis.DELETE_ACLS,
            request -> request.filters().size(),
            AdminCalls::refuseAclDeletions,
            by(Controller::deleteAcls)));

    public static final AdminCall<AlterUserScramCredentialsRequest, AlterUserScramCredentialsResponse>
            ALTER_USER_SCRAM_CREDENTIALS = declare(forApi(
            Apis.ALTER_USER_SCRAM_CREDENTIALS,
            request -> request.deletions().size() + request.upsertions().size(),
            AdminCalls::refuseCredentials,
            by(Controller::alterUserScramCredentials)));

    public static final AdminCall<AlterClientQuotasRequest, AlterClientQuotasResponse> ALTER_CLIENT_QUOTAS =
            declare(forApi(
                    Apis.ALTER_CLIENT_QUOTAS,
                    request -> request.entries().size(),
                    AdminCalls::refuseQuotas,
                    by(Controller::alterClientQuotas)));

    public static final AdminCall<AddRaftVoterRequest, AddRaftVoterResponse> ADD_RAFT_VOTER = declare(forApi(
            Apis.ADD_RAFT_VOTER,
            request -> 1,
            (request, why) -> new AddRaftVoterResponse(0, why.error().code(), why.message()),
            AdminCalls::addVoter));

    public static final AdminCall<RemoveRaftVoterRequest, RemoveRaftVoterResponse> REMOVE_RAFT_VOTER = declare(forApi(
            Apis.REMOVE_RAFT_VOTER,
            request -> 1,
            (request, why) -> new RemoveRaftVoterResponse(0, why.error().code(), why.message()),
            AdminCalls::removeVoter));

    /** It does not wait for nodes that lag, since they are what the caller has come to see. */
    public static final AdminCall<DescribeQuorumRequest, DescribeQuorumResponse> DESCRIBE_QUORUM = declare(forApi(
                    Apis.DESCRIBE_QUORUM,
                    request -> 1,
                    AdminCalls::refuseQuorumDescription,
                    (target, id, request) -> target.describeQuorum())
            .withoutWaitingForNodes());

    private AdminCalls() {}

    static List<AdminCall<?, ?>> all() {
        return Collections.unmodifiableList(DECLARED);
    }

    /** @throws MalformedException if the message is not one of these calls, or cannot be read */
    static AdminCall.Received<?, ?> receive(NodeMessage message) {
        for (AdminCall<?, ?> call : DECLARED) {
            AdminCall.Received<?, ?> received = call.receive(message).orElse(null);
            if (received != null) {
                return received;
            }
        }
        throw new MalformedException(
                "a call of API " + KafkaApiCodec.apiKeyOf(message.getForwarded()) + " cannot be passed on");
    }

    private static <RequestT, ResponseT> AdminCall<RequestT, ResponseT> declare(AdminCall<RequestT, ResponseT> call) {
        DECLARED.add(call);
        return call;
    }

    private static <RequestT extends Message, ResponseT extends Message> AdminCall<RequestT, ResponseT> forApi(
            Api<RequestT, ResponseT> api,
            ToIntFunction<RequestT> subjects,
            BiFunction<RequestT, Refusal, ResponseT> refusal,
            AdminCall.Decider<RequestT, ResponseT> decider) {
        return AdminCall.of(new KafkaApiCodec<>(api), subjects, refusal, decider);
    }

    private static <RequestT, ResponseT> AdminCall.Decider<RequestT, ResponseT> by(
            BiFunction<Controller, RequestT, CompletableFuture<ResponseT>> decision) {
        return (target, id, request) -> decision.apply(target.controller(), request);
    }

    private static List<TopicOutcome> refuseTopics(Stream<String> names, Stream<UUID> ids, Refusal why) {
        return Stream.<TopicOutcome>concat(
                        names.map(name -> new TopicOutcome.Refused(name, null, why)),
                        ids.map(id -> new TopicOutcome.Refused(null, id, why)))
                .toList();
    }

    private static Stream<Feature> featuresOfConfigs(AlterConfigsRequest request) {
        return TopicConfig.featuresOf(request.resources().stream()
                .flatMap(resource -> resource.configs().stream())
                .map(config -> config.name()));
    }

    private static AlterConfigsResponse refuseConfigs(AlterConfigsRequest request, Refusal why) {
        return new AlterConfigsResponse(
                0,
                request.resources().stream()
                        .map(resource -> new AlterConfigsResponse.AlterConfigsResourceResponse(
                                why.error().code(), why.message(), resource.resourceType(), resource.resourceName()))
                        .toList());
    }

    private static Stream<Feature> featuresOfConfigEdits(IncrementalAlterConfigsRequest request) {
        return TopicConfig.featuresOf(request.resources().stream()
                .flatMap(resource -> resource.configs().stream())
                .map(config -> config.name()));
    }

    private static IncrementalAlterConfigsResponse refuseConfigEdits(
            IncrementalAlterConfigsRequest request, Refusal why) {
        return new IncrementalAlterConfigsResponse(
                0,
                request.resources().stream()
                        .map(resource -> new IncrementalAlterConfigsResponse.AlterConfigsResourceResponse(
                                why.error().code(), why.message(), resource.resourceType(), resource.resourceName()))
                        .toList());
    }

    private static List<ElectLeadersRequest.TopicPartitions> namedIn(ElectLeadersRequest request) {
        return Objects.requireNonNullElse(request.topicPartitions(), List.of());
    }

    /** The API's first version has no error for the request as a whole. */
    private static ElectLeadersResponse refuseElections(ElectLeadersRequest request, Refusal why) {
        List<ElectLeadersRequest.TopicPartitions> named = namedIn(request);
        return new ElectLeadersResponse(
                0,
                named.isEmpty() ? why.error().code() : ErrorCode.NONE.code(),
                named.stream()
                        .map(topic -> new ReplicaElectionResult(
                                topic.topic(),
                                topic.partitions().stream()
                                        .map(index -> new PartitionResult(
                                                index, why.error().code(), why.message()))
                                        .toList()))
                        .toList());
    }

    private static CreateAclsResponse refuseAclCreations(CreateAclsRequest request, Refusal why) {
        return new CreateAclsResponse(
                0,
                Collections.nCopies(
                        request.creations().size(),
                        new AclCreationResult(why.error().code(), why.message())));
    }

    private static DeleteAclsResponse refuseAclDeletions(DeleteAclsRequest request, Refusal why) {
        return new DeleteAclsResponse(
                0,
                Collections.nCopies(
                        request.filters().size(),
                        new DeleteAclsFilterResult(why.error().code(), why.message(), List.of())));
    }

    private static AlterUserScramCredentialsResponse refuseCredentials(
            AlterUserScramCredentialsRequest request, Refusal why) {
        return new AlterUserScramCredentialsResponse(
                0,
                Stream.concat(
                                request.deletions().stream().map(ScramCredentialDeletion::name),
                                request.upsertions().stream().map(ScramCredentialUpsertion::name))
                        .distinct()
                        .map(user -> new AlterUserScramCredentialsResult(
                                user, why.error().code(), why.message()))
                        .toList());
    }

    private static AlterClientQuotasResponse refuseQuotas(AlterClientQuotasRequest request, Refusal why) {
        return new AlterClientQuotasResponse(
                0,
                request.entries().stream()
                        .map(entry -> new AlterClientQuotasResponse.EntryData(
                                why.error().code(),
                                why.message(),
                                entry.entity().stream()
                                        .map(part -> new AlterClientQuotasResponse.EntityData(
                                                part.entityType(), part.entityName()))
                                        .toList()))
                        .toList());
    }

    private static CompletableFuture<AddRaftVoterResponse> addVoter(
            AdminTarget target, UUID id, AddRaftVoterRequest request) {
        return target.changeVoters(new VoterChange(id, request.clusterId(), request.voterId(), /* adds= */ true))
                .thenApply(refusal -> refusal.map(why -> ADD_RAFT_VOTER.refuse(request, why))
                        .orElseGet(() -> new AddRaftVoterResponse(0, ErrorCode.NONE.code(), null)));
    }

    private static CompletableFuture<RemoveRaftVoterResponse> removeVoter(
            AdminTarget target, UUID id, RemoveRaftVoterRequest request) {
        return target.changeVoters(new VoterChange(id, request.clusterId(), request.voterId(), /* adds= */ false))
                .thenApply(refusal -> refusal.map(why -> REMOVE_RAFT_VOTER.refuse(request, why))
                        .orElseGet(() -> new RemoveRaftVoterResponse(0, ErrorCode.NONE.code(), null)));
    }

    /** The usual messages speak of a change, and this call makes none. */
    private static DescribeQuorumResponse refuseQuorumDescription(DescribeQuorumRequest request, Refusal why) {
        return new DescribeQuorumResponse(
                why.error().code(),
                "No controller has answered. Check that most voters are up, and try again.",
                List.of(),
                List.of());
    }
}
