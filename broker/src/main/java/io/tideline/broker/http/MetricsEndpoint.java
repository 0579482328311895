package io.tideline.broker.http;

import static java.net.HttpURLConnection.HTTP_BAD_METHOD;
import static java.net.HttpURLConnection.HTTP_NOT_FOUND;
import static java.net.HttpURLConnection.HTTP_OK;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.tideline.broker.StartupException;
import io.tideline.broker.network.Transport;
import io.tideline.protocol.Endpoint;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Serves {@code GET /metrics} in Prometheus's text format, on threads of its own. */
public final class MetricsEndpoint implements AutoCloseable {
    /** The JDK's server reads each request on a worker, so one stalled scraper must not be able to hold them all. */
    private static final int MAX_CONCURRENT_REQUESTS = 16;

    private static final long NO_BODY = -1;

    private final HttpServer server;
    private final ExecutorService workers;

    private MetricsEndpoint(HttpServer server, ExecutorService workers) {
        this.server = server;
        this.workers = workers;
    }

    /**
     * Binds and starts to serve.
     *
     * @throws StartupException if the address cannot be bound
     */
    public static MetricsEndpoint start(Endpoint endpoint, PrometheusMeterRegistry registry) {
        HttpServer server;
        try {
            server = HttpServer.create(new InetSocketAddress(endpoint.host(), endpoint.port()), 0);
        } catch (IOException e) {
            throw Transport.cannotListen(endpoint, "http.listener", e);
        }
        ExecutorService workers = new ThreadPoolExecutor(
                0,
                MAX_CONCURRENT_REQUESTS,
                1,
                TimeUnit.MINUTES,
                new SynchronousQueue<>(),
                new DefaultThreadFactory("http", true));
        server.setExecutor(workers);
        server.createContext("/", exchange -> serve(exchange, registry));
        server.start();
        return new MetricsEndpoint(server, workers);
    }

    /** The port that was bound, which the system chose if it was asked for as 0. */
    int port() {
        return server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
        workers.shutdownNow();
    }

    private static void serve(HttpExchange exchange, PrometheusMeterRegistry registry) throws IOException {
        try (exchange) {
            if (!exchange.getRequestURI().getPath().equals("/metrics")) {
                exchange.sendResponseHeaders(HTTP_NOT_FOUND, NO_BODY);
            } else if (!exchange.getRequestMethod().equals("GET")) {
                exchange.getResponseHeaders().set("Allow", "GET");
                exchange.sendResponseHeaders(HTTP_BAD_METHOD, NO_BODY);
            } else {
                byte[] body = registry.scrape().getBytes(UTF_8);
                exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
                exchange.sendResponseHeaders(HTTP_OK, body.length);
                exchange.getResponseBody().write(body);
            }
        }
    }
}
