package io.tideline.client;

import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.admin.AdminCalls;
import io.tideline.protocol.ArgumentChecks;
import io.tideline.protocol.message.AlterClientQuotasRequest;
import io.tideline.protocol.message.AlterClientQuotasRequest.EntityData;
import io.tideline.protocol.message.AlterClientQuotasRequest.EntryData;
import io.tideline.protocol.message.AlterClientQuotasRequest.OpData;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeClientQuotasRequest;
import io.tideline.protocol.message.DescribeClientQuotasResponse;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Limits on what clients may use. Each node applies them on its own, and slows a client down by its throttle times. */
public final class QuotaAdmin {
    /**
     * Whom a quota is for: a user, a client id, or one user's client id.
     *
     * @param user a name or {@link #DEFAULT}
     * @param clientId a name or {@link #DEFAULT}
     */
    public record Subject(Optional<String> user, Optional<String> clientId) {
        /** In place of a name: each one that has no quota of its own. */
        public static final String DEFAULT = "<default>";

        /** Throws {@link IllegalArgumentException} if it names nobody. */
        public Subject {
            ArgumentChecks.require(
                    user.isPresent() || clientId.isPresent(), "A quota needs a user, a client id, or both.");
        }

        /** All the clients of one user together. */
        public static Subject ofUser(String name) {
            return new Subject(Optional.of(name), Optional.empty());
        }

        /** All the clients with one id together. */
        public static Subject ofClientId(String id) {
            return new Subject(Optional.empty(), Optional.of(id));
        }
    }

    /** The limits that count bytes. */
    public enum Rate {
        /** Kafka's {@code producer_byte_rate}. */
        PRODUCE(Limit.PRODUCER_BYTE_RATE),
        /** Kafka's {@code consumer_byte_rate}. */
        CONSUME(Limit.CONSUMER_BYTE_RATE);

        private final Limit limit;

        Rate(Limit limit) {
            this.limit = limit;
        }
    }

    /**
     * One subject's limits.
     *
     * @param subject whom they are for
     * @param bytesPerSecond those that are set
     */
    public record Quota(Subject subject, Map<Rate, Long> bytesPerSecond) {}

    /**
     * Whom any kind of quota is for: a {@link Subject}, or else an IP address. Each part may be {@link Subject#DEFAULT}.
     *
     * @param user a name
     * @param clientId a name
     * @param ip an address
     */
    public record Entity(Optional<String> user, Optional<String> clientId, Optional<String> ip) {
        /** Throws {@link IllegalArgumentException} if it names nobody, or an address and somebody else. */
        public Entity {
            ArgumentChecks.require(
                    ip.isPresent() != (user.isPresent() || clientId.isPresent()),
                    "A quota is either for an IP address, or for a user, a client id or both.");
        }

        private static Entity of(Subject subject) {
            return new Entity(subject.user(), subject.clientId(), Optional.empty());
        }
    }

    /** Every kind of quota, under Kafka's name. */
    public enum Limit {
        /** Bytes written a second. */
        PRODUCER_BYTE_RATE,
        /** Bytes read a second. */
        CONSUMER_BYTE_RATE,
        /** Time spent on requests, in percent of one thread. */
        REQUEST_PERCENTAGE,
        /** Partitions created and deleted a second. */
        CONTROLLER_MUTATION_RATE,
        /** New connections a second. It is the only one for an IP address, and for nothing else. */
        CONNECTION_CREATION_RATE;

        private String key() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private static final Comparator<Optional<String>> ABSENT_FIRST =
            Comparator.<Optional<String>, Boolean>comparing(Optional::isPresent).thenComparing(name -> name.orElse(""));
    private static final Comparator<Entity> ORDER = Comparator.comparing(Entity::ip, ABSENT_FIRST)
            .thenComparing(Entity::user, ABSENT_FIRST)
            .thenComparing(Entity::clientId, ABSENT_FIRST);
    private static final String IP = "ip";
    private static final String USER = "user";
    private static final String CLIENT_ID = "client-id";

    private final AdminCalls calls;

    QuotaAdmin(AdminCalls calls) {
        this.calls = calls;
    }

    /** The limits on bytes, by user and then by client id. */
    public CompletableFuture<List<Quota>> list() {
        return listAll()
                .thenApply(all -> all.entrySet().stream()
                        .flatMap(quota -> byteRatesIn(quota.getKey(), quota.getValue()).stream())
                        .toList());
    }

    /** Every kind of limit, by user and client id, and then those of addresses. */
    public CompletableFuture<Map<Entity, Map<Limit, Double>>> listAll() {
        String task = "list the quotas";
        return calls.run(
                task,
                () -> calls.ask(Apis.DESCRIBE_CLIENT_QUOTAS, new DescribeClientQuotasRequest(List.of(), false))
                        .thenApply(response -> {
                            ClientErrors.check(response.errorCode(), response.errorMessage(), task);
                            Map<Entity, Map<Limit, Double>> all = new TreeMap<>(ORDER);
                            Stream.ofNullable(response.entries())
                                    .flatMap(List::stream)
                                    .forEach(entry -> all.put(
                                            new Entity(
                                                    nameIn(entry, USER), nameIn(entry, CLIENT_ID), nameIn(entry, IP)),
                                            limitsIn(entry)));
                            return Collections.unmodifiableMap(all);
                        }));
    }

    /** Leaves a rate that is not given as it is. */
    public CompletableFuture<Void> set(Subject subject, Map<Rate, Long> bytesPerSecond) {
        ArgumentChecks.require(
                bytesPerSecond.values().stream().allMatch(rate -> rate > 0), "A quota is at least 1 byte a second.");
        Map<Limit, Double> limits = new EnumMap<>(Limit.class);
        bytesPerSecond.forEach((rate, bytes) -> limits.put(rate.limit, bytes.doubleValue()));
        return alter(Entity.of(subject), limits, List.of());
    }

    /** One that is not set is no error. */
    public CompletableFuture<Void> remove(Subject subject, Collection<Rate> rates) {
        return alter(
                Entity.of(subject),
                Map.of(),
                rates.stream().map(rate -> rate.limit).toList());
    }

    /** Sets some limits of any kind and removes others, all or none. */
    public CompletableFuture<Void> alter(Entity whose, Map<Limit, Double> set, Collection<Limit> remove) {
        ArgumentChecks.require(set.values().stream().allMatch(value -> value > 0), "A quota must be above 0.");
        ArgumentChecks.require(
                Stream.concat(set.keySet().stream(), remove.stream())
                        .allMatch(limit -> (limit == Limit.CONNECTION_CREATION_RATE)
                                == whose.ip().isPresent()),
                "A quota of connections is for an IP address, and any other is for a user or a client id.");
        List<EntityData> entity = Stream.of(
                        whose.user().map(name -> part(USER, name)),
                        whose.clientId().map(name -> part(CLIENT_ID, name)),
                        whose.ip().map(name -> part(IP, name)))
                .flatMap(Optional::stream)
                .toList();
        List<OpData> changes = Stream.concat(
                        set.entrySet().stream()
                                .map(limit -> new OpData(limit.getKey().key(), limit.getValue(), false)),
                        remove.stream().distinct().map(limit -> new OpData(limit.key(), 0, true)))
                .toList();
        AlterClientQuotasRequest request = new AlterClientQuotasRequest(List.of(new EntryData(entity, changes)), false);
        String task = set.isEmpty() ? "remove a quota" : "set a quota";
        return calls.run(
                task,
                () -> calls.change(Apis.ALTER_CLIENT_QUOTAS, request)
                        .thenAccept(response -> response.entries()
                                .forEach(result ->
                                        AdminCalls.checkChange(result.errorCode(), result.errorMessage(), task))));
    }

    private static EntityData part(String type, String name) {
        return new EntityData(
                type, name.equals(Subject.DEFAULT) ? null : ArgumentChecks.name("A quota's " + type, name));
    }

    private static Map<Limit, Double> limitsIn(DescribeClientQuotasResponse.EntryData entry) {
        Map<Limit, Double> limits = new EnumMap<>(Limit.class);
        for (Limit limit : Limit.values()) {
            entry.values().stream()
                    .filter(value -> value.key().equals(limit.key()))
                    .forEach(value -> limits.put(limit, value.value()));
        }
        return Collections.unmodifiableMap(limits);
    }

    private static Optional<Quota> byteRatesIn(Entity entity, Map<Limit, Double> limits) {
        Map<Rate, Long> rates = new EnumMap<>(Rate.class);
        for (Rate rate : Rate.values()) {
            Double bytes = limits.get(rate.limit);
            if (bytes != null) {
                rates.put(rate, Math.round(bytes));
            }
        }
        return rates.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        new Quota(new Subject(entity.user(), entity.clientId()), Collections.unmodifiableMap(rates)));
    }

    private static Optional<String> nameIn(DescribeClientQuotasResponse.EntryData entry, String type) {
        return entry.entity().stream()
                .filter(part -> part.entityType().equals(type))
                .map(part -> Objects.requireNonNullElse(part.entityName(), Subject.DEFAULT))
                .findAny();
    }
}
