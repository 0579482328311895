package io.tideline.client;

import io.tideline.protocol.Endpoint;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The options of connections. Each setter throws {@link IllegalArgumentException} for a value that cannot work. */
public final class TidelineBuilder {
    private static final Pattern ADDRESS = Pattern.compile("(?:\\[([0-9a-fA-F:.]+)]|([\\w.-]+)):([0-9]{1,5})");
    private static final int MAX_PORT = 65_535;

    private final List<Endpoint> bootstrap;
    private String clientId = "tideline";
    private Duration connectTimeout = Duration.ofSeconds(5);
    private Duration requestTimeout = Duration.ofSeconds(30);
    private Duration metadataMaxAge = Duration.ofMinutes(5);
    private Duration idleTimeout = Duration.ofMinutes(9);

    TidelineBuilder(String addresses) {
        bootstrap = Stream.of(addresses.strip().split(","))
                .map(TidelineBuilder::parse)
                .distinct()
                .toList();
        Options.require(!bootstrap.isEmpty(), "Give at least one host and port, such as 127.0.0.1:9092.");
    }

    /** The name by which nodes' logs and descriptions of groups know this program. By default {@code tideline}. */
    public TidelineBuilder clientId(String name) {
        clientId = Options.name("clientId", name);
        return this;
    }

    /**
     * How long opening a connection may take, and how long the cluster is tried before an {@link UnreachableException}.
     * Once it has answered, an outage is waited out like any other fault. By default 5 s.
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

    /** Returns at once: nothing is dialled until it is needed. */
    public Tideline connect() {
        return new Tideline(
                new ClientSettings(bootstrap, clientId, connectTimeout, requestTimeout, metadataMaxAge, idleTimeout));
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
