package io.tideline.integration.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Node;
import io.tideline.harness.process.Wait;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** A node's HTTP port, as a program uses it. It keeps its cookie, and follows no redirect. */
final class Web {
    private static final HttpClient CLIENT = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    private final String base;
    private final Map<String, String> headers = new HashMap<>(Map.of("Sec-Fetch-Site", "same-origin"));

    Web(String address) {
        this.base = "http://" + address;
    }

    static Web of(Node node) {
        return new Web(node.layout().address(node.layout().ports().monitoring()));
    }

    String url(String target) {
        return base + target;
    }

    Web with(String header, String value) {
        headers.put(header, value);
        return this;
    }

    HttpResponse<String> get(String target) {
        return send(HttpRequest.newBuilder(URI.create(url(target))));
    }

    /** The page's text, with no markup. */
    String text(String target) {
        return textOf(get(target));
    }

    /** {@code fields} are names and values in turn. */
    HttpResponse<String> post(String path, String... fields) {
        String form = IntStream.range(0, fields.length / 2)
                .mapToObj(i -> fields[2 * i] + "=" + URLEncoder.encode(fields[2 * i + 1], UTF_8))
                .collect(Collectors.joining("&"));
        return send(HttpRequest.newBuilder(URI.create(url(path))).POST(HttpRequest.BodyPublishers.ofString(form)));
    }

    /** The lines of a scrape that are samples. */
    List<String> samples() {
        HttpResponse<String> scrape = get("/metrics");
        assertThat(scrape.statusCode()).isEqualTo(200);
        return scrape.body().lines().filter(line -> !line.startsWith("#")).toList();
    }

    static String textOf(HttpResponse<String> page) {
        return page.body().replaceAll("<[^>]*>", " ").replace("&#39;", "'").replaceAll("\\s+", " ");
    }

    private HttpResponse<String> send(HttpRequest.Builder request) {
        headers.forEach(request::header);
        HttpResponse<String> response = CLIENT.sendAsync(
                        request.timeout(Wait.LIMIT).build(), HttpResponse.BodyHandlers.ofString())
                .join();
        response.headers().firstValue("Set-Cookie").ifPresent(cookie -> headers.put("Cookie", cookie.split(";", 2)[0]));
        return response;
    }
}
