package io.tideline.broker.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HttpConfigTest {
    private final Map<String, String> secured = new HashMap<>(Map.of(
            "listeners",
            "SASL_SSL://a.example:9092",
            "advertised.peer.listener",
            "127.0.0.1:9192",
            "peer.listener",
            "127.0.0.1:9192",
            "advertised.raft.listener",
            "127.0.0.1:9292",
            "raft.listener",
            "127.0.0.1:9292",
            "ssl.certificate.location",
            "node.crt",
            "ssl.key.location",
            "node.key"));

    @Test
    void onLoopbackItNeedsALoginAndNoCertificate() {
        HttpConfig http = NodeConfig.of(secured).http();

        assertThat(http.needsLogin()).isTrue();
        assertThat(http.url()).isEqualTo("http://127.0.0.1:9392");
    }

    @Test
    void offLoopbackItSpeaksHttpsAndGoesByTheNodesNames() {
        secured.putAll(Map.of("http.listener", "0.0.0.0:9392", "http.allowed.hosts", "Console.example, ::2"));
        HttpConfig http = NodeConfig.of(secured).http();

        assertThat(http.url()).startsWith("https://");
        assertThat(http.hosts())
                .contains("a.example", "console.example", "::2", "localhost")
                .doesNotContain("0.0.0.0");
    }

    @Test
    void passwordsDoNotLeaveLoopbackInTheClear() {
        secured.putAll(Map.of("http.listener", "0.0.0.0:9392", "http.ssl.enabled", "false"));

        assertThatThrownBy(() -> NodeConfig.of(secured))
                .hasMessageContainingAll("in the clear", "allow.unauthenticated.network.access");
    }

    @Test
    void aHostWithASchemeIsRefused() {
        assertThatThrownBy(() -> NodeConfig.of(Map.of("http.allowed.hosts", "https://console.example")))
                .hasMessageContaining("no scheme");
    }
}
