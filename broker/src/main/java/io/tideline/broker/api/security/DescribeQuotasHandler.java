package io.tideline.broker.api.security;

import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.access.Access;
import io.tideline.metadata.access.QuotaEntity;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.topic.AddressCounts;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.DescribeClientQuotasRequest;
import io.tideline.protocol.message.DescribeClientQuotasRequest.ComponentData;
import io.tideline.protocol.message.DescribeClientQuotasResponse;
import io.tideline.protocol.message.DescribeClientQuotasResponse.EntityData;
import io.tideline.protocol.message.DescribeClientQuotasResponse.EntryData;
import io.tideline.protocol.message.DescribeClientQuotasResponse.ValueData;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Shows the quotas that match a filter. */
final class DescribeQuotasHandler {
    private static final byte EXACT_NAME = 0;
    private static final byte DEFAULT_NAME = 1;
    private static final byte ANY_NAME = 2;

    private final Supplier<ClusterImage> images;

    DescribeQuotasHandler(Supplier<ClusterImage> images) {
        this.images = images;
    }

    void describe(DescribeClientQuotasRequest request, Exchange<DescribeClientQuotasResponse> exchange) {
        List<ComponentData> wanted = request.components();
        if (!wanted.stream().allMatch(DescribeQuotasHandler::makesSense)
                || wanted.stream().map(ComponentData::entityType).distinct().count() < wanted.size()) {
            exchange.respond(undescribed(
                    request,
                    new Refusal(
                            ErrorCode.INVALID_REQUEST,
                            "Filter by user, client-id or ip, each at most once: for a name, the default, or any.")));
            return;
        }
        Access access = images.get().access();
        exchange.respond(new DescribeClientQuotasResponse(
                0,
                ErrorCode.NONE.code(),
                null,
                access.quotaEntities().stream()
                        .filter(entity -> !request.strict() || entity.parts().size() == wanted.size())
                        .filter(entity -> wanted.stream().allMatch(part -> matches(part, entity)))
                        .map(entity -> describe(entity, access.quotas(entity)))
                        .toList()));
    }

    static DescribeClientQuotasResponse undescribed(DescribeClientQuotasRequest request, Refusal why) {
        return new DescribeClientQuotasResponse(0, why.error().code(), why.message(), null);
    }

    private static boolean makesSense(ComponentData part) {
        return List.of(QuotaEntity.USER, QuotaEntity.CLIENT_ID, QuotaEntity.IP).contains(part.entityType())
                && (part.match() == null
                        ? part.matchType() == DEFAULT_NAME || part.matchType() == ANY_NAME
                        : part.matchType() == EXACT_NAME);
    }

    private static boolean matches(ComponentData part, QuotaEntity entity) {
        String name = entity.parts().get(part.entityType());
        String wanted = Objects.requireNonNullElse(part.match(), QuotaEntity.DEFAULT);
        if (part.entityType().equals(QuotaEntity.IP)) {
            wanted = AddressCounts.canonical(wanted).orElse(wanted);
        }
        return name != null && (part.matchType() == ANY_NAME || name.equals(wanted));
    }

    private static EntryData describe(QuotaEntity entity, Map<String, Double> quotas) {
        return new EntryData(
                entity.parts().entrySet().stream()
                        .map(part -> new EntityData(
                                part.getKey(), part.getValue().equals(QuotaEntity.DEFAULT) ? null : part.getValue()))
                        .toList(),
                new TreeMap<>(quotas)
                        .entrySet().stream()
                                .map(quota -> new ValueData(quota.getKey(), quota.getValue()))
                                .toList());
    }
}
