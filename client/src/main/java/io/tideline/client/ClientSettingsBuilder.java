package io.tideline.client;

import io.tideline.protocol.ArgumentChecks;
import io.tideline.protocol.Endpoint;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects and checks the options that a program and a client file set. {@code TidelineBuilder} documents each. */
final class ClientSettingsBuilder {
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
    private boolean trustsNetwork;

    void addresses(String addresses) {
        List<Endpoint> parsed = Stream.of(addresses.strip().split(","))
                .map(ClientSettingsBuilder::parse)
                .distinct()
                .toList();
        ArgumentChecks.require(!parsed.isEmpty(), "Give at least one host and port, such as 127.0.0.1:9092.");
        bootstrap = parsed;
    }

    void tls() {
        encrypted = true;
    }

    void trust(Pem trusted) {
        authorities = trusted.certificates();
        encrypted = true;
    }

    void certificate(Path chain, Path key, @Nullable String keyPassword) {
        identity = Identity.of(Pem.read(chain), Pem.read(key), keyPassword);
    }

    void login(Mechanism mechanism, String user, String password) {
        credentials = new Credentials(mechanism, user, password);
    }

    void allowUnauthenticatedNetworkAccess(boolean allowed) {
        trustsNetwork = allowed;
    }

    void clientId(String name) {
        clientId = ArgumentChecks.name("clientId", name);
    }

    void connectTimeout(Duration timeout) {
        connectTimeout = Durations.positive("connectTimeout", timeout);
    }

    void requestTimeout(Duration timeout) {
        requestTimeout = Durations.positive("requestTimeout", timeout);
    }

    void metadataMaxAge(Duration age) {
        metadataMaxAge = Durations.positive("metadataMaxAge", age);
    }

    void idleTimeout(Duration timeout) {
        idleTimeout = Durations.positive("idleTimeout", timeout);
    }

    ClientSettings build() {
        ArgumentChecks.require(
                !bootstrap.isEmpty(), "The client file has no bootstrap.servers, so give the addresses.");
        ArgumentChecks.require(encrypted || identity == null, "A certificate needs TLS.");
        Tls tls = encrypted ? new Tls(authorities, identity != null ? identity : Identity.none()) : null;
        return new ClientSettings(
                bootstrap,
                clientId,
                connectTimeout,
                requestTimeout,
                metadataMaxAge,
                idleTimeout,
                tls,
                credentials,
                trustsNetwork);
    }

    private static Endpoint parse(String text) {
        Matcher parts = ADDRESS.matcher(text.strip());
        int port = parts.matches() ? Integer.parseInt(parts.group(3)) : 0;
        ArgumentChecks.require(
                port >= 1 && port <= MAX_PORT,
                "'%s' is not a host and a port, such as 127.0.0.1:9092.".formatted(text.strip()));
        return new Endpoint(parts.group(parts.group(1) == null ? 2 : 1), port);
    }
}
