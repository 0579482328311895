package io.tideline.broker.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.broker.config.HttpConfig;
import io.tideline.broker.control.TestCluster;
import io.tideline.broker.startup.StartupException;
import io.tideline.protocol.Endpoint;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(30)
class HttpPortTest {
    private final Endpoint endpoint = TestCluster.freeEndpoint();
    private final HttpConfig config = new HttpConfig(endpoint, null, false, Set.of("console.example"));
    private final HttpPort port = HttpPort.open(
            config,
            request -> CompletableFuture.completedFuture(WebResponse.text(
                    HttpResponseStatus.OK,
                    "own=%s same=%s x=%s"
                            .formatted(
                                    Origins.isOwnHost(request, config.hosts()),
                                    Origins.isSameOrigin(request),
                                    request.field("x")))));

    @AfterEach
    void close() {
        port.close();
    }

    @ParameterizedTest
    @CsvSource({
        "console.example, true",
        "CONSOLE.example:8443, true",
        "127.0.0.1:1, true",
        "127.0.0.2, false",
        "evil.example, false",
        "console.example.evil.example, false",
        "console.example@evil.example, false",
        "'', false"
    })
    void onlyTheNodesOwnNamesAndTheDialledAddressAreItsHosts(String host, boolean own) throws IOException {
        assertThat(exchange("GET / HTTP/1.0", "Host: " + host)).contains("own=" + own);
    }

    @ParameterizedTest
    @CsvSource({
        "Sec-Fetch-Site: same-origin, true",
        "Sec-Fetch-Site: same-site, false",
        "Sec-Fetch-Site: cross-site, false",
        "Origin: http://a:1, true",
        "Origin: http://a:2, false",
        "Origin: null, false",
        "Accept: */*, false"
    })
    void onlyTheBrowsersWordMakesARequestSameOrigin(String header, boolean same) throws IOException {
        assertThat(exchange("POST / HTTP/1.0", "Host: a:1", header)).contains("same=" + same);
    }

    @Test
    void everyAnswerCarriesThePolicy() throws IOException {
        assertThat(exchange("GET /?x=a+%C3%A9%3Bb HTTP/1.0"))
                .contains("x=a é;b", "content-security-policy: default-src 'none'; script-src 'self';", "nosniff");
    }

    @Test
    void whatIsMalformedOrTooLongIsRefused() throws IOException {
        assertThat(exchange("GET /?x=%zz HTTP/1.0")).startsWith("HTTP/1.1 400");
        assertThat(exchange("nonsense")).startsWith("HTTP/1.1 400");
        assertThat(exchange("POST / HTTP/1.0", "Content-Length: 300000"))
                .startsWith("HTTP/1.1 413")
                .contains("at most 256 KiB");
    }

    @Test
    void theLongestStalledMakeWayForAProbe() throws IOException {
        List<Socket> stalled = new ArrayList<>();
        try {
            while (stalled.size() < 200) {
                stalled.add(new Socket(endpoint.host(), endpoint.port()));
            }

            assertThat(exchange("GET / HTTP/1.0")).startsWith("HTTP/1.1 200");
            assertThat(stalled.get(0).getInputStream().read()).isEqualTo(-1);
        } finally {
            for (Socket socket : stalled) {
                socket.close();
            }
        }
    }

    @Test
    @EnabledOnOs(value = OS.LINUX, disabledReason = "Needs a second loopback address")
    void aCrowdFromOneAddressPushesOutOnlyItsOwn() throws IOException {
        MeterRegistry meters = new SimpleMeterRegistry();
        port.registerGauges(meters);
        List<Socket> crowd = new ArrayList<>();
        try (Socket early = new Socket(endpoint.host(), endpoint.port(), InetAddress.getByName("127.0.0.2"), 0)) {
            while (crowd.size() < 200) {
                crowd.add(new Socket(endpoint.host(), endpoint.port()));
            }
            assertThat(exchange(crowd.get(199), "GET / HTTP/1.1")).startsWith("HTTP/1.1 200");

            assertThat(exchange(early, "GET / HTTP/1.1")).startsWith("HTTP/1.1 200");
            assertThat(meters.get("tideline.http.connections").gauge().value())
                    .isEqualTo(meters.get("tideline.http.connections.limit")
                            .gauge()
                            .value());
        } finally {
            for (Socket socket : crowd) {
                socket.close();
            }
        }
    }

    @Test
    void aPortInUseNamesTheSetting() {
        assertThatThrownBy(() -> HttpPort.open(config, request -> new CompletableFuture<>()))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll(endpoint.toString(), "http.listener");
    }

    private String exchange(String... lines) throws IOException {
        try (Socket socket = new Socket(endpoint.host(), endpoint.port())) {
            return exchange(socket, lines);
        }
    }

    private static String exchange(Socket socket, String... lines) throws IOException {
        socket.getOutputStream().write((String.join("\r\n", lines) + "\r\n\r\n").getBytes(UTF_8));
        InputStream in = socket.getInputStream();
        StringBuilder head = new StringBuilder();
        while (head.indexOf("\r\n\r\n") < 0) {
            head.append((char) new DataInputStream(in).readUnsignedByte());
        }
        int length = Integer.parseInt(head.toString().replaceFirst("(?s).*content-length: (\\d+).*", "$1"));
        return head + new String(in.readNBytes(length), UTF_8);
    }
}
