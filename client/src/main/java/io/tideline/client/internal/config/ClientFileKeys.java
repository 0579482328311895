package io.tideline.client.internal.config;

import static java.util.Map.entry;

import io.tideline.client.internal.network.ClientSettings;
import io.tideline.protocol.text.Spelling;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Which keys of a client file are read, which of the others may be passed over, and why the rest may not. */
public final class ClientFileKeys {
    static final String ONLY_PEM =
            "only PEM files are read, so convert the store, and use ssl.ca.location, ssl.certificate.location and ssl.key.location";

    /** A key that is not read, with the values that ask for nothing which would be left undone. */
    private record Restriction(String reason, Set<String> harmlessValues) {
        Restriction(String reason, String... harmlessValues) {
            this(reason, Set.of(harmlessValues));
        }
    }

    private static final Set<String> READ = words("""
            bootstrap.servers client.id security.protocol ssl.ca.location ssl.ca.pem ssl.certificate.location
            ssl.key.location ssl.key.password ssl.endpoint.identification.algorithm enable.ssl.certificate.verification
            sasl.mechanism sasl.username sasl.password
            """ + ClientSettings.TRUSTED_NETWORK_KEY);
    private static final Set<String> READ_IN_JAVAS_SPELLING = words("""
            sasl.jaas.config ssl.truststore.type ssl.truststore.location ssl.truststore.certificates ssl.keystore.type
            ssl.keystore.location
            """);
    private static final Map<String, String> ALIASES =
            Map.of("metadata.broker.list", "bootstrap.servers", "sasl.mechanisms", "sasl.mechanism");

    /** Tuning, and choices such as {@code acks} and {@code isolation.level} whose default here is the safest. */
    private static final Set<String> HARMLESS_IN_JAVA = words("""
            acks allow.auto.create.topics auto.commit.interval.ms auto.include.jmx.reporter batch.size
            bootstrap.resolve.timeout.ms buffer.memory buffer.memory.allocation.strategy check.crcs client.dns.lookup
            client.rack compression.gzip.level compression.lz4.level compression.type compression.zstd.level
            connections.max.idle.ms default.api.timeout.ms delivery.timeout.ms enable.idempotence enable.metrics.push
            exclude.internal.topics fetch.max.bytes fetch.max.wait.ms fetch.min.bytes group.id group.instance.id
            group.protocol group.remote.assignor heartbeat.interval.ms internal.throw.on.fetch.stable.offset.unsupported
            isolation.level key.deserializer key.serializer linger.ms max.block.ms max.in.flight.requests.per.connection
            max.partition.fetch.bytes max.poll.interval.ms max.poll.records max.request.size
            metadata.cluster.check.enable metadata.max.age.ms metadata.max.idle.ms
            metadata.recovery.rebootstrap.trigger.ms metadata.recovery.strategy metric.reporters metrics.num.samples
            metrics.recording.level metrics.sample.window.ms partition.assignment.strategy
            partitioner.adaptive.partitioning.enable partitioner.availability.timeout.ms partitioner.rack.aware
            receive.buffer.bytes reconnect.backoff.max.ms reconnect.backoff.ms request.timeout.ms retries
            retry.backoff.max.ms retry.backoff.ms send.buffer.bytes session.timeout.ms share.acknowledgement.mode
            share.acquire.mode socket.connection.setup.timeout.max.ms socket.connection.setup.timeout.ms
            transaction.timeout.ms value.deserializer value.serializer
            """);

    private static final Set<String> HARMLESS_IN_LIBRDKAFKA_ALONE = words("""
            api.version.fallback.ms api.version.request api.version.request.timeout.ms batch.num.messages
            broker.address.family broker.address.ttl broker.version.fallback builtin.features compression.codec
            compression.level consume.callback.max.messages coordinator.query.interval.ms debug
            delivery.report.only.error enable.partition.eof enable.random.seed enabled_events fetch.error.backoff.ms
            fetch.message.max.bytes fetch.queue.backoff.ms fetch.wait.max.ms group.protocol.type
            internal.termination.signal log.connection.close log.queue log.thread.name log_level max.in.flight
            message.copy.max.bytes message.max.bytes message.send.max.retries message.timeout.ms offset.store.method
            offset.store.path offset.store.sync.interval.ms produce.offset.report
            queue.buffering.backpressure.threshold queue.buffering.max.kbytes queue.buffering.max.messages
            queue.buffering.max.ms queued.max.messages.kbytes queued.min.messages queuing.strategy
            receive.message.max.bytes reconnect.backoff.jitter.ms request.required.acks socket.blocking.max.ms
            socket.keepalive.enable socket.max.fails socket.nagle.disable socket.receive.buffer.bytes
            socket.send.buffer.bytes socket.timeout.ms statistics.interval.ms sticky.partitioning.linger.ms
            topic.metadata.propagation.max.ms topic.metadata.refresh.fast.cnt topic.metadata.refresh.fast.interval.ms
            topic.metadata.refresh.interval.ms topic.metadata.refresh.sparse
            """);

    private static final String SECURITY =
            "it concerns security, and this client would not honour it, so remove the line";
    private static final String COMMITS =
            "offsets would be committed all the same, so remove the line, and in a program use manualCommit()";
    private static final String PARTITIONS =
            "records would be placed by the murmur2 hash of their keys all the same, so remove the line, and in a program use partitioner()";
    private static final String PLUGINS = "this client loads no plug-ins, so remove the line";

    private static final Map<String, Restriction> RESTRICTED = Map.ofEntries(
            entry("enable.auto.commit", new Restriction(COMMITS, "true")),
            entry("auto.commit.enable", new Restriction(COMMITS, "true")),
            entry("enable.auto.offset.store", new Restriction(COMMITS, "true")),
            entry(
                    "auto.offset.reset",
                    new Restriction(
                            "a consumer without a position would choose one all the same, so remove the line, and in a program use offsetReset()",
                            words("earliest smallest beginning latest largest end"))),
            entry(
                    "transactional.id",
                    new Restriction(
                            "records would be sent outside transactions, so remove the line, and in a program use buildTransactional()",
                            "")),
            entry(
                    "transaction.two.phase.commit.enable",
                    new Restriction("this client has no two-phase commit, so remove the line", "false")),
            entry(
                    "enable.gapless.guarantee",
                    new Restriction("a producer would go on after a record has failed, so remove the line", "false")),
            entry("partitioner", new Restriction(PARTITIONS, "murmur2", "murmur2_random")),
            entry(
                    "partitioner.class",
                    new Restriction(PARTITIONS, "", "org.apache.kafka.clients.producer.internals.defaultpartitioner")),
            entry("partitioner.ignore.keys", new Restriction(PARTITIONS, "false")),
            entry("topic.blacklist", new Restriction("those topics would not be hidden, so remove the line", "")),
            entry("interceptor.classes", new Restriction(PLUGINS, "")),
            entry("plugin.library.paths", new Restriction(PLUGINS, "")),
            entry("config.providers", new Restriction(PLUGINS, "")),
            entry(
                    "bootstrap.controllers",
                    new Restriction("this client dials only client listeners, so use bootstrap.servers", "")),
            entry("ssl.protocol", new Restriction(SECURITY, "tls", "tlsv1.3")),
            entry("ssl.enabled.protocols", new Restriction(SECURITY, "tlsv1.2,tlsv1.3", "tlsv1.3,tlsv1.2")),
            entry("ssl.truststore.password", new Restriction(ONLY_PEM)),
            entry("ssl.keystore.password", new Restriction(ONLY_PEM)));

    /** Real keys for security that are not read. They are listed so that none is taken for a typo. */
    private static final Pattern UNREAD_SECURITY = Pattern.compile("""
            sasl\\.(kerberos|oauthbearer|login|client)\\..* | security\\.providers | enable\\.sasl\\..*
            | ssl\\.(cipher\\.suites | (curves|sigalgs)\\.list | crl\\.location | engine\\..* | providers?
              | (key|certificate)\\.pem | ca\\.certificate\\.stores | keystore\\.(key|certificate\\.chain)
              | (key|trust)manager\\.algorithm | secure\\.random\\.implementation)
            """, Pattern.COMMENTS);

    private static final Pattern CONCERNS_SECURITY = Pattern.compile(
            "ssl|tls|sasl|secur|auth|acl\\b|kerberos|jaas|login|passw|secret|token|credential|crypt|certificate|(key|trust)store|api\\.key");

    private static final List<String> KNOWN = Stream.of(
                    READ,
                    READ_IN_JAVAS_SPELLING,
                    ALIASES.keySet(),
                    HARMLESS_IN_JAVA,
                    HARMLESS_IN_LIBRDKAFKA_ALONE,
                    RESTRICTED.keySet())
            .flatMap(Set::stream)
            .sorted()
            .toList();

    private ClientFileKeys() {}

    public static boolean isRead(String key) {
        return READ.contains(canonical(key)) || READ_IN_JAVAS_SPELLING.contains(key);
    }

    /** Whether its value has the escapes of Java's properties. */
    static boolean hasEscapes(String key) {
        return READ_IN_JAVAS_SPELLING.contains(key) || key.equals("ssl.ca.pem");
    }

    static String canonical(String key) {
        return ALIASES.getOrDefault(key, key);
    }

    public static boolean isKnown(String key) {
        return KNOWN.contains(key) || UNREAD_SECURITY.matcher(key).matches();
    }

    /** The known key that another is a typo for, or that it has put a framework's prefix before. */
    static Optional<String> meantBy(String key) {
        if (isKnown(key)) {
            return Optional.empty();
        }
        return KNOWN.stream()
                .filter(known -> key.endsWith("." + known) && (isRead(known) || RESTRICTED.containsKey(known)))
                .max(Comparator.comparingInt(String::length))
                .or(() -> Spelling.nearest(key, KNOWN));
    }

    /** Why a line that is not read cannot be passed over, as a clause. */
    static Optional<String> objectionTo(String key, String value) {
        Restriction restriction = RESTRICTED.get(key);
        if (restriction == null) {
            return CONCERNS_SECURITY.matcher(key).find() ? Optional.of(SECURITY) : Optional.empty();
        }
        return restriction
                        .harmlessValues()
                        .contains(value.replaceAll("[ \"']", "").toLowerCase(Locale.ROOT))
                ? Optional.empty()
                : Optional.of(restriction.reason());
    }

    private static Set<String> words(String text) {
        return Stream.of(text.strip().split("\\s+")).collect(Collectors.toUnmodifiableSet());
    }
}
