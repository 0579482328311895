package io.tideline.broker.monitoring;

import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.netty.channel.EventLoopGroup;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.util.concurrent.EventExecutor;
import io.prometheus.metrics.model.snapshots.MetricSnapshot;
import io.tideline.broker.access.Authorizer;
import io.tideline.broker.access.Rights;
import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.health.ClusterHealth;
import io.tideline.broker.health.LoopWatch;
import io.tideline.broker.http.HttpPort;
import io.tideline.broker.http.Logins;
import io.tideline.broker.http.Origins;
import io.tideline.broker.http.WebConsole;
import io.tideline.broker.http.WebRequest;
import io.tideline.broker.http.WebResponse;
import io.tideline.broker.listener.ApiTable;
import io.tideline.broker.listener.Users;
import io.tideline.broker.metrics.Lags;
import io.tideline.broker.metrics.Scraper;
import io.tideline.broker.metrics.TrafficRecorder;
import io.tideline.broker.network.Transport;
import io.tideline.broker.partition.PartitionServices;
import io.tideline.broker.query.PeerQueries;
import io.tideline.broker.query.PeerQueryHandler;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.VoterSet;
import io.tideline.protocol.acl.AclOperation;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A node's HTTP endpoints: probes, metrics and the console. They are served from before the logs are recovered. Probes
 * are answered on the port's own loop, and the rest by worker threads that end when idle.
 */
public final class Monitoring implements AutoCloseable {
    private static final int WORKERS = 4;
    private static final int RECORD_WORKERS = 2;
    private static final int MAX_WAITING_PAGES = 64;
    private static final int MAX_WAITING_STEPS = 4_096;

    /** The parts that exist once the node has registered. */
    private record Open(
            PartitionServices partitions,
            Authorizer authorizer,
            ControlPlane control,
            Supplier<ClusterHealth> health,
            Logins logins,
            Lags lags,
            WebConsole console) {
        Stream<MetricSnapshot> clusterSeries() {
            ClusterImage image = partitions.metadata().image();
            return Scraper.ofCluster(image, control.upgradeStatus(image));
        }
    }

    private final NodeConfig config;
    private final Function<ConsoleSources, WebConsole> newConsole;
    private final PrometheusMeterRegistry meters;
    private final Scraper scraper;
    private final ExecutorService pages = Transport.onDemand("tideline-pages", WORKERS, MAX_WAITING_PAGES);

    /** Pages of records may read for seconds, and must not keep the others waiting. */
    private final ExecutorService recordPages =
            Transport.onDemand("tideline-record-pages", RECORD_WORKERS, MAX_WAITING_PAGES);

    private final ExecutorService scrapes = Transport.onDemand("tideline-scrapes", 1, MAX_WAITING_PAGES);
    private final ExecutorService samplers = Transport.onDemand("tideline-samples", 1, MAX_WAITING_PAGES);

    /** Runs short, non-blocking steps that pages wait for. */
    private final ExecutorService steps = Transport.onDemand("tideline-queries", 1, MAX_WAITING_STEPS);

    private final List<LoopWatch> watches = new CopyOnWriteArrayList<>();
    private final HttpPort port;
    private volatile @Nullable Open open;

    public Monitoring(
            NodeConfig config, Function<ConsoleSources, WebConsole> newConsole, PrometheusMeterRegistry meters) {
        this.config = config;
        this.newConsole = newConsole;
        this.meters = meters;
        this.scraper = new Scraper(meters, config.dataFolder());
        this.port = HttpPort.open(config.http(), this::answer);
        port.registerGauges(meters);
    }

    /** Call it on the shard's loop, once the listeners are open. */
    public void open(
            PartitionServices partitions,
            Authorizer authorizer,
            ControlPlane control,
            ApiTable apis,
            Users users,
            EventLoopGroup clientLoops) {
        TrafficRecorder recorder = new TrafficRecorder(meters);
        new PeerQueryHandler(
                        partitions,
                        (request, caller) -> apis.call(request, caller, clientLoops.next()),
                        config.listeners().get(0).name(),
                        recorder::history,
                        steps,
                        samplers)
                .open();
        watches.add(new LoopWatch("partitions", partitions.loop(), meters));
        watches.add(new LoopWatch("control", control.loop(), meters));
        for (EventExecutor loop : clientLoops) {
            if (!loop.inEventLoop()) {
                watches.add(new LoopWatch("clients", loop, meters));
            }
        }
        port.timers().scheduleAtFixedRate(recorder::tick, 1, 1, TimeUnit.SECONDS);
        port.timers()
                .scheduleWithFixedDelay(
                        () -> watches.forEach(LoopWatch::probe), 0, LoopWatch.PROBE_MILLIS, TimeUnit.MILLISECONDS);

        Supplier<ClusterHealth> health = () -> {
            ClusterImage image = partitions.metadata().image();
            return new ClusterHealth(
                    config.nodeId(),
                    image,
                    control.controllerId(),
                    image.voters()
                            .<Set<Integer>>map(VoterSet::involved)
                            .orElse(config.voters().keySet()));
        };
        PeerQueries queries = new PeerQueries(partitions.metadata(), partitions.loop(), partitions.calls(), steps);
        Logins logins = new Logins(config.http(), users, InstantSource.system());
        Lags lags = new Lags(queries::lookUpOffsets, InstantSource.system());
        open = new Open(
                partitions,
                authorizer,
                control,
                health,
                logins,
                lags,
                newConsole.apply(new ConsoleSources(
                        health,
                        control::upgradeStatus,
                        partitions.metadata()::settings,
                        logins,
                        authorizer,
                        queries,
                        lags,
                        control.events())));
    }

    @Override
    public void close() {
        port.close();
        List.of(pages, recordPages, scrapes, samplers, steps).forEach(ExecutorService::shutdownNow);
        scraper.close();
    }

    private CompletableFuture<WebResponse> answer(WebRequest request) {
        Open node = open;
        return switch (request.path()) {
            case "/live" ->
                probe(watches.stream()
                        .flatMap(watch -> watch.whyStuck().stream())
                        .findFirst());
            case "/ready" ->
                probe(
                        node == null
                                ? Optional.of("this node is starting")
                                : node.health().get().whyNotReady());
            case "/stoppable" ->
                node == null
                        ? probe(Optional.of("this node is starting, and so cannot tell"))
                        : work(steps, () -> verdict(node.health().get().whyNotStoppable()));
            case "/metrics" -> work(scrapes, () -> scrape(node, request));
            default ->
                work(
                        node != null && node.console().readsRecords(request) ? recordPages : pages,
                        () -> page(node, request));
        };
    }

    private WebResponse page(@Nullable Open node, WebRequest request) {
        if (!Origins.isOwnHost(request, config.http().hosts())) {
            return WebResponse.text(
                    HttpResponseStatus.MISDIRECTED_REQUEST,
                    "The console does not go by that host name. If it is this node's, add it to 'http.allowed.hosts'.");
        }
        return node == null
                ? WebResponse.text(
                                HttpResponseStatus.SERVICE_UNAVAILABLE,
                                "Node %d is starting, and has yet to join its cluster.".formatted(config.nodeId()))
                        .with("refresh", "1")
                : node.console().answer(request);
    }

    private WebResponse scrape(@Nullable Open node, WebRequest request) {
        boolean isAnonymous = request.header(HttpHeaderNames.AUTHORIZATION).isEmpty();
        if (config.http().needsLogin() ? isAnonymous && config.http().isOnLoopback() : node == null) {
            return metrics(Stream.concat(scraper.ofNode(), node == null ? Stream.empty() : node.clusterSeries()));
        }
        if (node == null) {
            return WebResponse.text(
                    HttpResponseStatus.SERVICE_UNAVAILABLE, "This node is starting, and knows no users yet.");
        }
        Caller caller = node.logins().ofScraper(request).orElse(null);
        if (caller == null) {
            return WebResponse.text(HttpResponseStatus.UNAUTHORIZED, "Metrics need a user's name and password.")
                    .with(HttpHeaderNames.WWW_AUTHENTICATE, "Basic realm=\"Tideline\", charset=\"UTF-8\"");
        }
        Rights rights = node.authorizer().rightsOf(caller, "metrics");
        if (!rights.allowsOnCluster(AclOperation.DESCRIBE)) {
            return WebResponse.text(HttpResponseStatus.FORBIDDEN, "Metrics need the right to describe the cluster.");
        }
        return metrics(Stream.concat(
                Stream.concat(scraper.ofNode(), node.clusterSeries()),
                Scraper.named(node.partitions(), node.lags(), rights, steps)));
    }

    private static CompletableFuture<WebResponse> work(Executor workers, Supplier<WebResponse> task) {
        try {
            return CompletableFuture.supplyAsync(task, workers);
        } catch (RejectedExecutionException busy) {
            return CompletableFuture.completedFuture(WebResponse.text(
                    HttpResponseStatus.SERVICE_UNAVAILABLE, "This node has too many requests waiting. Try again."));
        }
    }

    private static WebResponse metrics(Stream<MetricSnapshot> series) {
        return WebResponse.of(HttpResponseStatus.OK, Scraper.CONTENT_TYPE, Scraper.write(series));
    }

    private static CompletableFuture<WebResponse> probe(Optional<String> objection) {
        return CompletableFuture.completedFuture(verdict(objection));
    }

    private static WebResponse verdict(Optional<String> objection) {
        return objection
                .map(why -> WebResponse.text(HttpResponseStatus.SERVICE_UNAVAILABLE, "No: " + why + "."))
                .orElseGet(() -> WebResponse.text(HttpResponseStatus.OK, "Yes."));
    }
}
