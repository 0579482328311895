package io.tideline.broker.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.tideline.broker.StartupException;
import io.tideline.protocol.Endpoint;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(30)
class MetricsEndpointTest {
    private final PrometheusMeterRegistry registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    private final MetricsEndpoint endpoint = MetricsEndpoint.start(new Endpoint("127.0.0.1", 0), registry);
    private final int port = endpoint.port();

    @AfterEach
    void close() {
        endpoint.close();
    }

    @Test
    void servesCurrentValues() throws Exception {
        registry.counter("records").increment(3);

        HttpResponse<String> response = send("GET", "/metrics");

        assertThat(response.body()).contains("records_total 3.0");
        assertThat(response.headers().allValues("Content-Type"))
                .containsExactly("text/plain; version=0.0.4; charset=utf-8");
    }

    @Test
    void refusesOtherPathsAndMethods() throws Exception {
        assertThat(send("GET", "/metrics/more").statusCode()).isEqualTo(404);
        assertThat(send("POST", "/metrics").statusCode()).isEqualTo(405);
    }

    @Test
    void stalledRequestDoesNotHoldUpAnother() throws Exception {
        try (Socket stalled = new Socket(InetAddress.getLoopbackAddress(), port)) {
            stalled.getOutputStream().write("GET /met".getBytes(US_ASCII));

            assertThat(send("GET", "/metrics").statusCode()).isEqualTo(200);
        }
    }

    @Test
    void portInUseNamesTheSetting() {
        assertThatThrownBy(() -> MetricsEndpoint.start(new Endpoint("127.0.0.1", port), registry))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll("127.0.0.1:" + port, "http.listener");
    }

    @Test
    void closingStopsListening() {
        endpoint.close();

        assertThatThrownBy(() -> send("GET", "/metrics")).isInstanceOf(ConnectException.class);
    }

    private HttpResponse<String> send(String method, String path) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
                .method(method, HttpRequest.BodyPublishers.noBody())
                .build();
        return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
    }
}
