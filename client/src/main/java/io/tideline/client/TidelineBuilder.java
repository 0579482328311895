package io.tideline.client;

import io.tideline.client.internal.config.ClientFile;
import io.tideline.client.internal.config.ClientFileOptions;
import io.tideline.client.internal.config.ClientFileProblems;
import io.tideline.client.internal.config.ClientSettingsBuilder;
import io.tideline.client.internal.network.PemSource;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The options of connections. Each setter throws {@link IllegalArgumentException} for a value that cannot work. */
public final class TidelineBuilder {
    private static final Logger LOG = LoggerFactory.getLogger(TidelineBuilder.class);

    private final ClientSettingsBuilder settings = new ClientSettingsBuilder();
    private @Nullable RecordTracer tracer;
    private List<String> passedOverKeys = List.of();

    TidelineBuilder() {}

    /** {@code host:port} of one or more nodes, with commas between them, in place of those given so far. */
    public TidelineBuilder addresses(String addresses) {
        settings.addresses(addresses);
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
        new ClientFileOptions(file, settings, problems).apply();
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

    /**
     * Encrypts connections, and trusts the JVM's authorities unless others are given. A node's certificate must name
     * the host that is dialled.
     */
    public TidelineBuilder tls() {
        settings.tls();
        return this;
    }

    /** The same, but trusts only the authorities in this PEM file, which is read now. */
    public TidelineBuilder tls(Path authorities) {
        settings.trust(PemSource.read(authorities));
        return this;
    }

    /**
     * Shows a certificate to nodes that ask for one. It needs {@link #tls}. The files are read now, and may be the same.
     *
     * @param chain the certificate in PEM, followed by any intermediates
     * @param key its private key in PEM, as PKCS #8, PKCS #1 or SEC 1
     * @param keyPassword null unless the key is encrypted
     */
    public TidelineBuilder certificate(Path chain, Path key, @Nullable String keyPassword) {
        settings.certificate(chain, key, keyPassword);
        return this;
    }

    /** Logs in on every connection, and again before a session that the node limits has run out. */
    public TidelineBuilder login(Mechanism mechanism, String user, String password) {
        settings.login(mechanism, user, password);
        return this;
    }

    /**
     * Whether {@link Mechanism#PLAIN} may send the password without TLS to an address other than loopback, where anybody
     * on the network can read it. By default, a call that needs such a node fails with an {@link AuthenticationException}.
     */
    public TidelineBuilder allowUnauthenticatedNetworkAccess(boolean allowed) {
        settings.allowUnauthenticatedNetworkAccess(allowed);
        return this;
    }

    /** The name by which nodes' logs and descriptions of groups know this program. By default {@code tideline}. */
    public TidelineBuilder clientId(String name) {
        settings.clientId(name);
        return this;
    }

    /**
     * How long opening a connection may take, and how long the cluster is tried before an {@link UnreachableException}.
     * A producer goes on trying for its delivery timeout. Once the cluster has answered, an outage is waited out like any
     * other fault. By default 5 s.
     */
    public TidelineBuilder connectTimeout(Duration timeout) {
        settings.connectTimeout(timeout);
        return this;
    }

    /**
     * The limit on an admin call or a commit, retries included, and on a node's silence. A failover does not wait for
     * it. By default 30 s.
     */
    public TidelineBuilder requestTimeout(Duration timeout) {
        settings.requestTimeout(timeout);
        return this;
    }

    /** How often to look for new partitions, and for new topics that match a pattern. By default five minutes. */
    public TidelineBuilder metadataMaxAge(Duration age) {
        settings.metadataMaxAge(age);
        return this;
    }

    /** When an unused connection is closed. By default nine minutes, one less than Kafka's brokers allow. */
    public TidelineBuilder idleTimeout(Duration timeout) {
        settings.idleTimeout(timeout);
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
        return new Tideline(settings.build(), tracer);
    }
}
