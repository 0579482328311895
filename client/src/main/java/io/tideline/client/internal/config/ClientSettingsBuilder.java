package io.tideline.client.internal.config;

import io.tideline.client.Mechanism;
import io.tideline.client.internal.Durations;
import io.tideline.client.internal.network.ClientKeyManager;
import io.tideline.client.internal.network.ClientSettings;
import io.tideline.client.internal.network.ClientTls;
import io.tideline.client.internal.network.LoginCredentials;
import io.tideline.client.internal.network.PemSource;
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
public final class ClientSettingsBuilder {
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
    private @Nullable ClientKeyManager identity;
    private @Nullable LoginCredentials credentials;
    private boolean trustsNetwork;

    public void addresses(String addresses) {
        List<Endpoint> parsed = Stream.of(addresses.strip().split(","))
                .map(ClientSettingsBuilder::parse)
                .distinct()
                .toList();
        ArgumentChecks.require(!parsed.isEmpty(), "Give at least one host and port, such as 127.0.0.1:9092.");
        bootstrap = parsed;
    }

    public void tls() {
        encrypted = true;
    }

    public void trust(PemSource trusted) {
        authorities = trusted.certificates();
        encrypted = true;
    }

    public void certificate(Path chain, Path key, @Nullable String keyPassword) {
        identity = ClientKeyManager.of(PemSource.read(chain), PemSource.read(key), keyPassword);
    }

    public void login(Mechanism mechanism, String user, String password) {
        credentials = new LoginCredentials(mechanism, user, password);
    }

    public void allowUnauthenticatedNetworkAccess(boolean allowed) {
        trustsNetwork = allowed;
    }

    public void clientId(String name) {
        clientId = ArgumentChecks.name("clientId", name);
    }

    public void connectTimeout(Duration timeout) {
        connectTimeout = Durations.positive("connectTimeout", timeout);
    }

    public void requestTimeout(Duration timeout) {
        requestTimeout = Durations.positive("requestTimeout", timeout);
    }

    public void metadataMaxAge(Duration age) {
        metadataMaxAge = Durations.positive("metadataMaxAge", age);
    }

    public void idleTimeout(Duration timeout) {
        idleTimeout = Durations.positive("idleTimeout", timeout);
    }

    public ClientSettings build() {
        ArgumentChecks.require(
                !bootstrap.isEmpty(), "The client file has no bootstrap.servers, so give the addresses.");
        ArgumentChecks.require(encrypted || identity == null, "A certificate needs TLS.");
        ClientTls tls =
                encrypted ? new ClientTls(authorities, identity != null ? identity : ClientKeyManager.none()) : null;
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
