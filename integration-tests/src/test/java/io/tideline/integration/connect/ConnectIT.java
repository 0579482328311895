package io.tideline.integration.connect;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.PortBlock;
import io.tideline.harness.process.Wait;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TextRecords;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Kafka Connect in distributed mode, with an exactly-once source, which copies one topic to another. */
@Slow
@ExtendWith(WorkspaceExtension.class)
class ConnectIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.ofProcesses(ClusterSpec.ofNodes(3)
            .with("offsets.topic.num.partitions", 3)
            .with("transaction.state.log.num.partitions", 3));

    private static final int LINES_PER_STEP = 2_000;

    private final HttpClient http =
            HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY).build();
    private final List<String> written = new ArrayList<>();
    private String rest;

    @Test
    void everyLineArrivesOnceAndInOrderThoughEachNodeDiesInTurn(Cluster cluster, Workspace workspace) throws Exception {
        String topic = Names.fresh("lines");
        cluster.topics().create(Requests.topic(topic, 1, 3));
        String copy = "here." + topic;
        cluster.topics().create(Requests.topic(copy, 1, 3));
        ChildProcess worker = startWorker(cluster, workspace);

        configure("source", """
                {"connector.class": "org.apache.kafka.connect.mirror.MirrorSourceConnector",
                 "exactly.once.support": "required", "consumer.isolation.level": "read_committed",
                 "consumer.max.poll.records": "20", "topics": "%2$s", "sync.topic.acls.enabled": "false",
                 "source.cluster.alias": "here", "source.cluster.bootstrap.servers": "%1$s",
                 "target.cluster.alias": "there", "target.cluster.bootstrap.servers": "%1$s",
                 "key.converter": "org.apache.kafka.connect.converters.ByteArrayConverter",
                 "value.converter": "org.apache.kafka.connect.converters.ByteArrayConverter"}""".formatted(cluster.bootstrapServers(), topic), worker);

        for (ClusterNode victim : cluster.nodes()) {
            int before = written.size();
            append(cluster, topic);
            waitFor("the source to be under way")
                    .until(() -> TextRecords.committed(cluster, copy).size() > before);
            victim.kill();
            append(cluster, topic);
            waitFor("the last line in the copy")
                    .until(() -> TextRecords.committed(cluster, copy).contains(written.get(written.size() - 1)));
            cluster.heal();
            cluster.topics().awaitFullIsr(topic);
            cluster.topics().awaitFullIsr(copy);
        }

        assertThat(TextRecords.committed(cluster, copy)).isEqualTo(written);

        assertThat(send(HttpRequest.newBuilder(URI.create(rest + "/connectors?expand=status")))
                        .body())
                .contains("RUNNING")
                .doesNotContain("FAILED");
    }

    private ChildProcess startWorker(Cluster cluster, Workspace workspace) throws IOException {
        rest = "http://" + PortBlock.address(workspace.reservePorts().of(1).monitoring());
        return ConnectProcess.start(
                workspace,
                "org.apache.kafka.connect.cli.ConnectDistributed",
                Map.ofEntries(
                        Map.entry("bootstrap.servers", cluster.bootstrapServers()),
                        Map.entry("listeners", rest),
                        Map.entry("group.id", "workers"),
                        Map.entry("exactly.once.source.support", "enabled"),
                        Map.entry("key.converter", "org.apache.kafka.connect.storage.StringConverter"),
                        Map.entry("value.converter", "org.apache.kafka.connect.storage.StringConverter"),
                        Map.entry("config.storage.topic", "connect-configs"),
                        Map.entry("offset.storage.topic", "connect-offsets"),
                        Map.entry("status.storage.topic", "connect-status"),
                        Map.entry("offset.flush.interval.ms", "1000"),
                        Map.entry("plugin.discovery", "service_load")));
    }

    private void configure(String name, String json, ChildProcess worker) {
        waitFor("the worker to take the " + name)
                .ignoreException(ConnectException.class)
                .failFast(
                        () -> assertThat(worker.isAlive()).as(worker::lastWords).isTrue())
                .until(
                        () -> send(HttpRequest.newBuilder(URI.create(rest + "/connectors/" + name + "/config"))
                                .header("Content-Type", "application/json")
                                .PUT(HttpRequest.BodyPublishers.ofString(json))),
                        response -> response.statusCode() / 100 == 2);
    }

    private HttpResponse<String> send(HttpRequest.Builder request) throws IOException, InterruptedException {
        return http.send(request.timeout(Wait.LIMIT).build(), HttpResponse.BodyHandlers.ofString());
    }

    private void append(Cluster cluster, String topic) {
        List<String> lines = IntStream.range(written.size(), written.size() + LINES_PER_STEP)
                .mapToObj(number -> "line " + number)
                .toList();
        TextRecords.write(
                cluster,
                lines.stream()
                        .map(line -> new ProducerRecord<String, String>(topic, line))
                        .toList());
        written.addAll(lines);
    }
}
