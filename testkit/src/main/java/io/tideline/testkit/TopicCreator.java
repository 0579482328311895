package io.tideline.testkit;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.CreateTopicsRequest;
import io.tideline.protocol.message.CreateTopicsResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;

/** Creates topics as a client would. */
final class TopicCreator {
    static final short DEFAULT_REPLICAS = -1;

    private TopicCreator() {}

    static void create(
            ClusterResources resources,
            ClusterObserver observer,
            String name,
            int partitions,
            short replicas,
            Map<String, String> settings) {
        CreateTopicsRequest.CreatableTopic topic = new CreateTopicsRequest.CreatableTopic(
                name,
                partitions,
                replicas,
                List.of(),
                settings.entrySet().stream()
                        .map(setting ->
                                new CreateTopicsRequest.CreatableTopicConfig(setting.getKey(), setting.getValue()))
                        .toList());
        int timeoutMillis = (int) Math.min(Integer.MAX_VALUE, observer.timeout().toMillis());
        int controller = observer.awaitController();
        CreateTopicsResponse.CreatableTopicResult result;
        // The node's own timeout comes first, and says more.
        try (DirectConnection connection =
                new DirectConnection(resources, controller, observer.timeout().plusSeconds(1))) {
            result = connection
                    .call(Apis.CREATE_TOPICS, new CreateTopicsRequest(List.of(topic), timeoutMillis, false))
                    .topics()
                    .get(0);
        } catch (IOException cause) {
            throw new UncheckedIOException(
                    "Node %s did not answer the request to create topic '%s'.".formatted(controller, name), cause);
        }
        if (result.errorCode() == ErrorCode.REQUEST_TIMED_OUT.code()) {
            throw new AssertionError(
                    "Waited %s ms for topic '%s': %s".formatted(timeoutMillis, name, result.errorMessage()));
        }
        if (result.errorCode() != ErrorCode.NONE.code()) {
            throw new IllegalArgumentException(result.errorMessage());
        }
    }
}
