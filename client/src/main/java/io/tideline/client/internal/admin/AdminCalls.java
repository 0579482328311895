package io.tideline.client.internal.admin;

import io.tideline.client.Diagnosis;
import io.tideline.client.TidelineException;
import io.tideline.client.TimedOutException;
import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ClientComponent;
import io.tideline.client.internal.ClientCounters;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.ConnectionException;
import io.tideline.client.internal.network.ClientSettings;
import io.tideline.client.internal.network.ConnectionDiagnosis;
import io.tideline.client.internal.network.ConnectionPool;
import io.tideline.client.internal.network.CoordinatorClient;
import io.tideline.client.internal.network.LoginCredentials;
import io.tideline.client.internal.network.NodeConnection;
import io.tideline.client.internal.network.RequestTimeouts;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.MetadataRequest;
import io.tideline.protocol.message.MetadataRequest.MetadataRequestTopic;
import io.tideline.protocol.message.MetadataResponse;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Routes the admin's requests to nodes, and retries them. Methods are for the loop unless they say otherwise. */
public final class AdminCalls implements ClientComponent {
    private static final MetadataRequest ALL_TOPICS = new MetadataRequest(null, false, false, false);

    private final ClientLoop loop = new ClientLoop("admin");
    private final ClientSettings settings;
    private final ConnectionPool nodes;

    public AdminCalls(ClientSettings settings, ClientCounters counters) {
        this.settings = settings;
        this.nodes = new ConnectionPool(loop, settings, counters);
    }

    /** For any thread. {@code attempt} runs on the loop, and again after each transient failure. */
    public <T> CompletableFuture<T> run(String task, Supplier<CompletableFuture<T>> attempt) {
        return loop.submit(() -> loop.retry(task, settings.requestTimeout(), attempt));
    }

    /** For any thread. */
    public CompletableFuture<List<Diagnosis>> diagnose() {
        return loop.submit(() -> ConnectionDiagnosis.ofCluster(loop, settings));
    }

    /** For any thread. */
    public Optional<String> user() {
        return Optional.ofNullable(settings.credentials()).map(LoginCredentials::user);
    }

    /** For any thread. */
    public List<String> bootstrapServers() {
        return settings.bootstrap().stream().map(Object::toString).toList();
    }

    public int nodesTimeoutMillis() {
        return settings.nodesTimeoutMillis();
    }

    public CoordinatorClient coordinatorOf(String group) {
        return CoordinatorClient.ofGroup(group, nodes);
    }

    public CoordinatorClient coordinatorOfTransactions(String transactionalId) {
        return CoordinatorClient.ofTransactions(transactionalId, nodes);
    }

    /** Asks any node. */
    public <RequestT extends Message, ResponseT extends Message> CompletableFuture<ResponseT> ask(
            Api<RequestT, ResponseT> api, RequestT request) {
        return nodes.ask(api, request, null).thenApply(ConnectionPool.Answer::response);
    }

    /** For a request that a node forwards to the controller, and may hold while there is no controller. */
    public <RequestT extends Message, ResponseT extends Message> CompletableFuture<ResponseT> askController(
            Api<RequestT, ResponseT> api, RequestT request) {
        return nodes.ask(ConnectionPool.Purpose.CONTROLLER, api, request, null)
                .thenApply(ConnectionPool.Answer::response);
    }

    /** Asks every live node. */
    <RequestT extends Message, ResponseT extends Message> CompletableFuture<List<ResponseT>> askAll(
            Api<RequestT, ResponseT> api, RequestT request) {
        return cluster()
                .thenCompose(cluster -> ClientLoop.all(cluster.response().brokers().stream()
                        .map(node -> ask(node.nodeId(), api, request))
                        .toList()));
    }

    /** Asks one node, among those that metadata has listed. */
    public <RequestT extends Message, ResponseT extends Message> CompletableFuture<ResponseT> ask(
            int nodeId, Api<RequestT, ResponseT> api, RequestT request) {
        return connectionTo(nodeId).call(api, request, timeoutsFor(nodeId));
    }

    public NodeConnection connectionTo(int nodeId) {
        return nodes.connection(Objects.requireNonNull(nodes.addressOf(nodeId)), ConnectionPool.Purpose.QUERIES);
    }

    /** Closes the connection of a late request once Metadata no longer lists its node. */
    public RequestTimeouts timeoutsFor(int nodeId) {
        return nodes.timeouts()
                .whileLate(late -> cluster().thenAccept(cluster -> {
                    if (cluster.response().brokers().stream().noneMatch(node -> node.nodeId() == nodeId)) {
                        late.close("it has dropped out of the cluster");
                    }
                }));
    }

    /** The live nodes, from one that has just shown that it answers. */
    public CompletableFuture<ConnectionPool.Answer<MetadataResponse>> cluster() {
        return metadata(NodeConnection.NODES_ONLY);
    }

    public CompletableFuture<MetadataResponse> allTopics() {
        return metadata(ALL_TOPICS).thenApply(ConnectionPool.Answer::response);
    }

    /** Fails if one of them does not exist. */
    public CompletableFuture<MetadataResponse> topics(Collection<String> names) {
        MetadataRequest request = new MetadataRequest(
                names.stream()
                        .distinct()
                        .map(name -> new MetadataRequestTopic(Message.NO_UUID, name))
                        .toList(),
                false,
                false,
                false);
        return metadata(request)
                .thenCompose(answer -> ClientLoop.all(answer.response().topics().stream()
                                .map(topic ->
                                        checkTopic(String.valueOf(topic.name()), topic.errorCode(), null, "describe"))
                                .toList())
                        .thenApply(exist -> answer.response()));
    }

    /** Fails if one of them does not exist. */
    public CompletableFuture<Map<TopicPartition, PartitionPlacement>> partitions(Collection<TopicPartition> wanted) {
        return topics(wanted.stream().map(TopicPartition::topic).toList()).thenApply(cluster -> {
            Map<String, List<PartitionPlacement>> byName = cluster.topics().stream()
                    .collect(Collectors.toMap(
                            topic -> String.valueOf(topic.name()), topic -> PartitionPlacement.allOf(topic, cluster)));
            Map<TopicPartition, PartitionPlacement> found = new TreeMap<>();
            for (TopicPartition partition : wanted) {
                List<PartitionPlacement> all = Objects.requireNonNull(byName.get(partition.topic()));
                if (partition.partition() >= all.size()) {
                    throw ClientErrors.unknownPartition(partition, all.size());
                }
                found.put(partition, all.get(partition.partition()));
            }
            return found;
        });
    }

    /** Fails as the code says, and for an unknown topic with a suggestion. */
    public CompletableFuture<Void> checkTopic(String topic, short errorCode, @Nullable String message, String verb) {
        if (errorCode == ErrorCode.UNKNOWN_TOPIC_OR_PARTITION.code()) {
            return allTopics().thenAccept(all -> {
                throw ClientErrors.unknownTopic(
                        topic,
                        all.topics().stream()
                                .map(other -> String.valueOf(other.name()))
                                .filter(other -> !other.equals(topic))
                                .toList());
            });
        }
        try {
            checkChange(errorCode, message, "%s topic '%s'".formatted(verb, topic));
            return CompletableFuture.completedFuture(null);
        } catch (TidelineException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    /** Sends to a node that has just answered, and does not let a request that may have had its effect be repeated. */
    public <RequestT extends Message, ResponseT extends Message> CompletableFuture<ResponseT> change(
            Api<RequestT, ResponseT> api, RequestT request) {
        return cluster()
                .thenCompose(
                        alive -> neverRepeated(nodes.connection(alive.from().address(), ConnectionPool.Purpose.DATA)
                                .call(api, request, nodes.timeouts())));
    }

    /** For changes that have to go over one connection, each {@link #neverRepeated}. It is open. */
    public CompletableFuture<NodeConnection> connectionForChanges() {
        return cluster()
                .thenCompose(alive -> nodes.connection(alive.from().address(), ConnectionPool.Purpose.DATA)
                        .ready());
    }

    public RequestTimeouts timeouts() {
        return nodes.timeouts();
    }

    /** Makes a connection failure non-retriable if the request had been sent. */
    public static <T> CompletableFuture<T> neverRepeated(CompletableFuture<T> call) {
        return call.exceptionallyCompose(failure -> CompletableFuture.failedFuture(
                ClientErrors.causeOf(failure) instanceof ConnectionException broken && broken.wasSent()
                        ? new TimedOutException(
                                broken.getMessage() + " It may have acted on the request: check before you try again.")
                        : failure));
    }

    /** Like {@link ClientErrors#check}, for an answer to a request that is not safe to repeat. */
    public static void checkChange(short errorCode, @Nullable String message, String task) {
        if (errorCode == ErrorCode.REQUEST_TIMED_OUT.code()) {
            throw new TimedOutException(
                    message != null && !message.isBlank()
                            ? message
                            : "The cluster took too long to %s. It may yet do so.".formatted(task));
        }
        ClientErrors.check(errorCode, message, task);
    }

    @Override
    public void close() {
        loop.close(nodes::close);
    }

    private CompletableFuture<ConnectionPool.Answer<MetadataResponse>> metadata(MetadataRequest request) {
        return nodes.ask(Apis.METADATA, request, null).thenApply(answer -> {
            nodes.learn(answer.response());
            return answer;
        });
    }
}
