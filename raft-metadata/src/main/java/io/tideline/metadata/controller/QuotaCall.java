package io.tideline.metadata.controller;

import io.tideline.metadata.access.Access;
import io.tideline.metadata.access.AccessLimits;
import io.tideline.metadata.access.QuotaEntity;
import io.tideline.metadata.access.QuotaKind;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.topic.AddressCounts;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.AlterClientQuotasRequest;
import io.tideline.protocol.message.AlterClientQuotasRequest.EntityData;
import io.tideline.protocol.message.AlterClientQuotasRequest.EntryData;
import io.tideline.protocol.message.AlterClientQuotasRequest.OpData;
import io.tideline.protocol.message.AlterClientQuotasResponse;
import io.tideline.protocol.text.UserText;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Decides one request to change quotas. Each entity succeeds or fails by itself. */
final class QuotaCall {

    private QuotaCall() {}

    static Decision<AlterClientQuotasResponse> decide(
            ClusterImage image, FeatureGate gate, AlterClientQuotasRequest request) {
        DecisionBuilder draft = new DecisionBuilder(image);
        Map<Set<EntityData>, Long> mentions = request.entries().stream()
                .collect(Collectors.groupingBy(entry -> Set.copyOf(entry.entity()), Collectors.counting()));
        List<AlterClientQuotasResponse.EntryData> results = new ArrayList<>();
        for (EntryData entry : request.entries()) {
            Optional<Refusal> refusal = mentions.getOrDefault(Set.copyOf(entry.entity()), 0L) > 1
                    ? invalid("A request may name an entity only once.")
                    : alter(draft, gate, entry);
            results.add(new AlterClientQuotasResponse.EntryData(
                    refusal.map(Refusal::error).orElse(ErrorCode.NONE).code(),
                    refusal.map(Refusal::message).orElse(null),
                    entry.entity().stream()
                            .map(part -> new AlterClientQuotasResponse.EntityData(part.entityType(), part.entityName()))
                            .toList()));
        }
        return new Decision<>(
                request.validateOnly() ? List.of() : draft.records(), new AlterClientQuotasResponse(0, results));
    }

    private static Optional<Refusal> alter(DecisionBuilder draft, FeatureGate gate, EntryData entry) {
        Map<String, String> parts = new HashMap<>();
        for (EntityData part : entry.entity()) {
            String name = part.entityName();
            if (name != null && !AccessLimits.isName(name)) {
                return invalid(
                        "A user's name and a client id each have 1 to " + AccessLimits.MAX_NAME_BYTES + " bytes.");
            }
            if (name != null && part.entityType().equals(QuotaEntity.IP)) {
                Optional<String> address = AddressCounts.canonical(name);
                if (address.isEmpty()) {
                    return invalid(
                            "%s is not an IP address. Give one, and no host name.".formatted(UserText.quote(name)));
                }
                name = address.get();
            }
            parts.put(part.entityType(), name == null ? QuotaEntity.DEFAULT : name);
        }
        QuotaEntity entity = parts.containsKey(QuotaEntity.IP)
                ? QuotaEntity.ofAddress(parts.get(QuotaEntity.IP))
                : new QuotaEntity(parts.get(QuotaEntity.USER), parts.get(QuotaEntity.CLIENT_ID));
        if (parts.isEmpty() || entity.parts().size() < entry.entity().size()) {
            return invalid("A quota is for a user, a client-id, one of each, or an ip alone.");
        }
        if (entry.ops().stream().map(OpData::key).distinct().count()
                < entry.ops().size()) {
            return invalid("A request may change a quota only once.");
        }
        Access access = draft.image().access();
        Map<String, Double> quotas = new HashMap<>(access.quotas(entity));
        for (OpData edit : entry.ops()) {
            QuotaKind kind = QuotaKind.of(entity).stream()
                    .filter(one -> one.key().equals(edit.key()))
                    .findAny()
                    .orElse(null);
            if (kind == null) {
                return invalid("There is no quota %s for this entity. Choose from %s."
                        .formatted(
                                UserText.quote(edit.key()),
                                QuotaKind.of(entity).stream()
                                        .map(QuotaKind::key)
                                        .toList()));
            }
            Optional<Refusal> early = kind.feature().flatMap(gate::refusalOf);
            if (edit.remove()) {
                quotas.remove(edit.key());
            } else if (early.isPresent()) {
                return early;
            } else if (kind.allows(edit.value())) {
                quotas.put(edit.key(), edit.value());
            } else {
                return invalid("%s cannot be %s. Give %s.".formatted(edit.key(), edit.value(), kind.expectation()));
            }
        }
        if (quotas.equals(access.quotas(entity))) {
            return Optional.empty();
        }
        if (access.quotas(entity).isEmpty() && access.quotaEntities().size() >= AccessLimits.MAX_QUOTAS) {
            return Optional.of(new Refusal(
                    ErrorCode.POLICY_VIOLATION,
                    "A cluster holds quotas for at most " + AccessLimits.MAX_QUOTAS
                            + " entities. Delete some, or set a default."));
        }
        draft.add(MetadataRecord.newBuilder().setQuota(entity.encode(quotas)));
        return Optional.empty();
    }

    private static Optional<Refusal> invalid(String message) {
        return Optional.of(new Refusal(ErrorCode.INVALID_REQUEST, message));
    }
}
