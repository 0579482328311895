package io.tideline.client.internal.network;

import io.tideline.client.internal.ClientErrors;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.ApiVersionsResponse;
import io.tideline.protocol.message.ApiVersionsResponse.ApiVersion;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.transaction.TransactionAbort.Dialect;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.Api;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Which version of each API to use with one node. */
public final class NodeApiVersions {
    /** For the ApiVersions request itself. */
    static final NodeApiVersions BEFORE_NEGOTIATION = new NodeApiVersions(ApiVersionsResponse.builder()
            .apiKeys(List.of(new ApiVersion(Apis.API_VERSIONS.key(), (short) 3, (short) 3)))
            .build());

    /** Below these, a message has another shape or lacks the ids and epochs that the client relies on. */
    private static final Map<Api<?, ?>, Integer> OLDEST = Map.of(
            Apis.METADATA,
            10,
            Apis.FETCH,
            13,
            Apis.LIST_OFFSETS,
            4,
            Apis.FIND_COORDINATOR,
            4,
            Apis.OFFSET_FETCH,
            8,
            Apis.LEAVE_GROUP,
            3,
            Apis.DELETE_TOPICS,
            6,
            Apis.CREATE_TOPICS,
            4);

    private final Map<Short, ApiVersion> served = new HashMap<>();

    private final Map<String, Short> finalizedLevels = new HashMap<>();

    NodeApiVersions(ApiVersionsResponse response) {
        response.apiKeys().forEach(range -> served.put(range.apiKey(), range));
        response.finalizedFeatures().forEach(feature -> finalizedLevels.put(feature.name(), feature.maxVersionLevel()));
    }

    public boolean hasEpochPerTransaction() {
        return finalizedLevels.getOrDefault("transaction.version", (short) 0) >= 2;
    }

    public Dialect abortDialect() {
        if (!hasEpochPerTransaction()) {
            return Dialect.END_KEEPS_EPOCH;
        }
        if (!isTideline()) {
            return Dialect.EMPTY_ABORT_HAS_OWN_START;
        }
        // Tideline 0.1.0 names no cluster version.
        short level = finalizedLevels.getOrDefault("cluster.version", (short) ClusterVersion.V1.level());
        return Dialect.of(ClusterVersion.ofLevel(level).orElse(ClusterVersion.NEWEST));
    }

    boolean isTideline() {
        return served.containsKey(Apis.DESCRIBE_NODES.key());
    }

    boolean has(Api<?, ?> api) {
        return served.containsKey(api.key());
    }

    /** The highest that both sides know. */
    int of(Api<?, ?> api) {
        ApiVersion theirs = served.get(api.key());
        if (theirs != null) {
            int highest = Math.min(api.maxCalledVersion(), theirs.maxVersion());
            if (highest >= theirs.minVersion() && highest >= OLDEST.getOrDefault(api, (int) api.minVersion())) {
                return highest;
            }
        }
        throw ClientErrors.refusal(
                ErrorCode.UNSUPPORTED_VERSION,
                "This cluster does not serve %s in a version that the client knows.".formatted(api));
    }
}
