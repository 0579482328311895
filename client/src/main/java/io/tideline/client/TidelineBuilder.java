package io.tideline.client;

import io.tideline.protocol.Endpoint;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The options of connections. Each setter throws {@link IllegalArgumentException} for a value that cannot work. */
public final class TidelineBuilder {
    private static final Logger LOG = LoggerFactory.getLogger(TidelineBuilder.class);
    private static final Pattern ADDRESS = Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|([\\w.-]+)):([0-9]{1,5})");
    private static final int MAX_PORT = 65_535;

    private List<Endpoint> bootstrap = List.of();
    private String clientId = "tideline";
    private Duration connectTimeout = Duration.ofSeconds(5);
    private Duration requestTimeout = Duration.ofSeconds(30);
    private Duration metadataMaxAge = Duration.ofMinutes(5);
    private Duration idleTimeout = Duration.ofMinutes(9);
    private boolean encrypted;
    private @Nullable List<X509Certificate> authorities;
    private @Nullable Identity identity;
    private @Nullable Credentials credentials;
    private @Nullable RecordTracer tracer;
    private boolean trustsNetwork;
    private List<String> passedOverKeys = List.of();

    TidelineBuilder() {}

    /** {@code host:port} of one or more nodes, with commas between them, in place of those given so far. */
    public TidelineBuilder addresses(String addresses) {
        List<Endpoint> parsed = Stream.of(addresses.strip().split(","))
                .map(TidelineBuilder::parse)
                .distinct()
                .toList();
        Options.require(!parsed.isEmpty(), "Give at least one host and port, such as 127.0.0.1:9092.");
        bootstrap = parsed;
        return this;
    }

    /**
     * Sets the options that a client file names. That is a properties file in UTF-8 with librdkafka's keys, such as {@code
     * bootstrap.servers}, {@code security.protocol}, {@code ssl.ca.location}, {@code sasl.username} and {@code
     * sasl.password}. Its paths start at its own folder. Harmless keys of other clients are passed over, and named in the
     * log.
     *
     * @throws IllegalArgumentException with a line for each of the file's problems
     */
    public TidelineBuilder read(Path clientFile) {
        ClientFileProblems problems = new ClientFileProblems();
        ClientFile file = new ClientFile(clientFile, problems);
        new ClientFileOptions(file, this, problems).apply();
        problems.throwIfAny();
        passedOverKeys = file.passedOverKeys();
        if (!passedOverKeys.isEmpty()) {
            LOG.warn(
                    "These keys in {} have no effect, as a client file says only how to connect: {}",
                    clientFile,
                    String.join(", ", passedOverKeys));
        }
        return this;
    }

    /** The keys that have no effect in the client file that was last read, in the file's order. */
    public List<String> passedOverKeys() {
        return passedOverKeys;
    }

    /** Encrypts connections, and trusts the JVM's authorities unless others are given. A node's certificate must name the host that is dialled. */
    public TidelineBuilder tls() {
        encrypted = true;
        return this;
    }

    /** The same, but trusts only the authorities in this PEM file, which is read now. */
    public TidelineBuilder tls(Path authorities) {
        return trust(Pem.read(authorities));
    }

    /**
     * Shows a certificate to nodes that ask for one. It needs {@link #tls}. The files are read now, and may be the same.
     *
     * @param chain the certificate in PEM, followed by any intermediates
     * @param key its private key in PEM, as PKCS #8, PKCS #1 or SEC 1
     * @param keyPassword null unless the key is encrypted
     */
    public TidelineBuilder certificate(Path chain, Path key, @Nullable String keyPassword) {
        identity = Identity.of(Pem.read(chain), Pem.read(key), keyPassword);
        return this;
    }

    /** Logs in on every connection, and again before a session that the node limits has run out. */
    public TidelineBuilder login(Mechanism mechanism, String user, String password) {
        credentials = new Credentials(mechanism, user, password);
        return this;
    }

    /**
     * Whether {@link Mechanism#PLAIN} may send the password without TLS to an address other than loopback, where anybody
     * on the network can read it. By default, a call that needs such a node fails with an {@link AuthenticationException}.
     */
    public TidelineBuilder allowUnauthenticatedNetworkAccess(boolean allowed) {
        trustsNetwork = allowed;
        return this;
    }

    /** The name by which nodes' logs and descriptions of groups know this program. By default {@code tideline}. */
    public TidelineBuilder clientId(String name) {
        clientId = Options.name("clientId", name);
        return this;
    }

    /**
     * How long opening a connection may take, and how long the cluster is tried before an {@link UnreachableException}.
     * A producer goes on trying for its delivery timeout. Once the cluster has answered, an outage is waited out like any
     * other fault. By default 5 s.
     */
    public TidelineBuilder connectTimeout(Duration timeout) {
        connectTimeout = Options.positive("connectTimeout", timeout);
        return this;
    }

    /**
     * The limit on an admin call or a commit, retries included, and on a node's silence. A failover does not wait for
     * it. By default 30 s.
     */
    public TidelineBuilder requestTimeout(Duration timeout) {
        requestTimeout = Options.positive("requestTimeout", timeout);
        return this;
    }

    /** How often to look for new partitions, and for new topics that match a pattern. By default five minutes. */
    public TidelineBuilder metadataMaxAge(Duration age) {
        metadataMaxAge = Options.positive("metadataMaxAge", age);
        return this;
    }

    /** When an unused connection is closed. By default nine minutes, one less than Kafka's brokers allow. */
    public TidelineBuilder idleTimeout(Duration timeout) {
        idleTimeout = Options.positive("idleTimeout", timeout);
        return this;
    }

    /** What to tell of each record that is sent or processed, such as a {@link ClientObservations}. By default nothing. */
    public TidelineBuilder tracer(RecordTracer hooks) {
        tracer = Objects.requireNonNull(hooks, "tracer");
        return this;
    }

    /**
     * Returns at once: nothing is dialled until it is needed.
     *
     * @throws IllegalArgumentException if the options do not go together
     */
    public Tideline connect() {
        Options.require(!bootstrap.isEmpty(), "The client file has no bootstrap.servers, so give the addresses.");
        Options.require(encrypted || identity == null, "A certificate needs TLS.");
        Tls tls = encrypted ? new Tls(authorities, identity != null ? identity : Identity.none()) : null;
        return new Tideline(
                new ClientSettings(
                        bootstrap,
                        clientId,
                        connectTimeout,
                        requestTimeout,
                        metadataMaxAge,
                        idleTimeout,
                        tls,
                        credentials,
                        trustsNetwork),
                tracer);
    }

    TidelineBuilder trust(Pem trusted) {
        authorities = trusted.certificates();
        encrypted = true;
        return this;
    }

    private static Endpoint parse(String text) {
        Matcher parts = ADDRESS.matcher(text.strip());
        int port = parts.matches() ? Integer.parseInt(parts.group(3)) : 0;
        Options.require(
                port >= 1 && port <= MAX_PORT,
                "'%s' is not a host and a port, such as 127.0.0.1:9092.".formatted(text.strip()));
        return new Endpoint(parts.group(parts.group(1) == null ? 2 : 1), port);
    }
}
