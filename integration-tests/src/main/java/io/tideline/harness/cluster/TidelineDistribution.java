package io.tideline.harness.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tideline.harness.process.Checkout;
import io.tideline.harness.process.PortBlock;
import io.tideline.harness.process.Wait;
import io.tideline.harness.process.Workspace;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.DescribeClusterResponseData;

/** Tideline as a user runs it: {@code bin/tideline server FILE} from the checkout. */
public final class TidelineDistribution implements Distribution {
    private static final Duration BUILD_LIMIT = Duration.ofMinutes(10);

    private final Path launcher;
    private final String javaOptions;

    public TidelineDistribution() {
        this("");
    }

    /** With more options for each node's JVM, split at spaces. */
    public TidelineDistribution(String javaOptions) {
        this(Checkout.launcher(), javaOptions);
    }

    TidelineDistribution(Path launcher, String javaOptions) {
        this.launcher = launcher;
        this.javaOptions = javaOptions;
    }

    /** Has the launcher build and archive its classes now if it is going to, and not in the middle of something that is being watched. */
    public static void build(Workspace workspace) {
        workspace.start("build", Checkout.tideline("prepare")).awaitSuccess(BUILD_LIMIT);
    }

    @Override
    public Map<String, String> settings(NodeLayout node, List<NodeLayout> cluster) {
        String voters = cluster.stream()
                .filter(NodeLayout::voter)
                .map(voter -> voter.id() + "@" + voter.address(voter.ports().peer()))
                .collect(joining(","));
        return Map.of(
                "node.id",
                Integer.toString(node.id()),
                "log.dirs",
                node.disk().toString(),
                "listeners",
                "PLAINTEXT://" + node.address(node.ports().client()),
                "controller.quorum.voters",
                voters,
                "peer.listener",
                node.address(node.ports().peer()),
                "raft.listener",
                node.address(node.ports().consensus()),
                "allow.unauthenticated.network.access",
                Boolean.toString(!node.host().equals(PortBlock.HOST)),
                "http.listener",
                node.address(node.ports().monitoring()));
    }

    @Override
    public void prepare(List<Path> nodeFiles, Workspace workspace) {
        build(workspace);
    }

    @Override
    public List<String> command(NodeLayout node, Path nodeFile, Workspace workspace) {
        // A killed JVM leaves snappy's native library wherever it was unpacked, so have that be the workspace.
        String options = String.join(
                " ",
                javaOptions,
                System.getenv().getOrDefault("TIDELINE_JAVA_OPTS", ""),
                "-Dorg.xerial.snappy.tempdir=.");

        return List.of("env", "TIDELINE_JAVA_OPTS=" + options, launcher.toString(), "server", nodeFile.toString());
    }

    @Override
    public int controllerId(ClusterNode node) {
        return node.call(new DescribeClusterRequestData(), 0, DescribeClusterResponseData.class)
                .controllerId();
    }

    @Override
    public long isrShrinks(ClusterNode node) {
        return Math.round(metric(node, "tideline_replica_isr_shrinks_total"));
    }

    /** The sum over all labels. A metric that is absent is an error, lest it be taken for zero. */
    public static double metric(ClusterNode node, String name) {
        return Pattern.compile("^" + name + "(?:\\{.*})? (\\S+)", Pattern.MULTILINE)
                .matcher(get(node, "/metrics"))
                .results()
                .mapToDouble(sample -> Double.parseDouble(sample.group(1)))
                .reduce(Double::sum)
                .orElseThrow(() -> new IllegalStateException(node + " does not export " + name));
    }

    /** From its HTTP port. */
    public static String get(ClusterNode node, String path) {
        URI uri = URI.create(
                "http://" + node.layout().address(node.layout().ports().monitoring()) + path);
        try {
            URLConnection connection = uri.toURL().openConnection(Proxy.NO_PROXY);
            connection.setReadTimeout((int) Wait.LIMIT.toMillis());
            try (InputStream body = connection.getInputStream()) {
                return new String(body.readAllBytes(), UTF_8);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
