package io.tideline.broker.api.config;

import io.tideline.broker.access.GuardedApis.CheckingHandler;
import io.tideline.broker.access.Rights;
import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import io.tideline.protocol.message.ListConfigResourcesRequest;
import io.tideline.protocol.message.ListConfigResourcesResponse;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Names all that has settings to describe. */
final class ListConfigResourcesHandler
        implements CheckingHandler<ListConfigResourcesRequest, ListConfigResourcesResponse> {
    /** Version 0 asks for these alone. There are none, and no group has settings of its own. */
    private static final byte CLIENT_METRICS = 16;

    private static final byte GROUP = 32;

    private static final List<Byte> TYPES = List.of(
            ConfigResources.TOPIC, ConfigResources.BROKER, ConfigResources.BROKER_LOGGER, CLIENT_METRICS, GROUP);

    private final Supplier<ClusterImage> images;

    ListConfigResourcesHandler(Supplier<ClusterImage> images) {
        this.images = images;
    }

    @Override
    public void handle(
            ListConfigResourcesRequest request, Rights rights, Exchange<ListConfigResourcesResponse> exchange) {
        List<Byte> types = exchange.version() == 0
                ? List.of(CLIENT_METRICS)
                : request.resourceTypes().isEmpty() ? TYPES : request.resourceTypes();
        ListConfigResourcesResponse.Builder response = ListConfigResourcesResponse.builder();
        if (!rights.grants(AclOperation.DESCRIBE_CONFIGS, ResourceType.CLUSTER, ResourceType.CLUSTER_NAME)) {
            response.errorCode(ErrorCode.CLUSTER_AUTHORIZATION_FAILED.code());
        } else if (!TYPES.containsAll(types)) {
            response.errorCode(ErrorCode.UNSUPPORTED_VERSION.code());
        } else {
            response.configResources(types.stream()
                    .distinct()
                    .flatMap(type -> namesOf(type, rights)
                            .map(name -> new ListConfigResourcesResponse.ConfigResource(name, type)))
                    .toList());
        }
        exchange.respond(response.build());
    }

    private Stream<String> namesOf(byte type, Rights rights) {
        return switch (type) {
            case ConfigResources.TOPIC ->
                images.get().topics().stream().map(Topic::name).filter(rights::sees);
            case ConfigResources.BROKER, ConfigResources.BROKER_LOGGER ->
                images.get().nodes().stream().filter(node -> !node.fenced()).map(node -> Integer.toString(node.id()));
            default -> Stream.empty();
        };
    }
}
