package io.tideline.integration.monitoring;

import static io.tideline.harness.process.Wait.waitFor;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.process.Checkout;
import io.tideline.harness.process.Programs;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Commands;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.Prerequisites;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.TextRecords;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.Web;
import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@TidelineOnly("Kafka serves no HTTP")
class MonitoringIT {
    private static final Pattern OFFSET = Pattern.compile("number offset\">([0-9,]+)<");
    private static final Pattern LATER = Pattern.compile("rel=\"next\" href=\"([^\"]*)\"");

    static final ClusterSpec SPEC = ClusterSpec.ofNodes(3)
            .with("auto.leader.rebalance.enable", false)
            .with("offsets.topic.num.partitions", 3)
            .with("group.initial.rebalance.delay.ms", 0);

    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.ofProcesses(SPEC);

    @Test
    void aPartitionHasItsSeriesFromItsCreationUntilItsDeletion(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        String labels = "{partition=\"0\",topic=\"%s\"} ".formatted(partition.topic());
        Web leader = Web.of(partition.node());
        for (ClusterNode node : cluster.nodes()) {
            assertThat(Web.of(node).samples())
                    .contains(
                            "tideline_partition_produced_bytes_total" + labels + "0.0",
                            "tideline_partition_in_sync_replicas" + labels + "3.0",
                            "tideline_partition_leader" + labels + (node.equals(partition.node()) ? "1.0" : "0.0"));
        }

        MemoryRecords batch = Batches.batch("a", "b");
        partition.append(batch);
        partition.fetch(0);
        partition.fetch(99);
        assertThat(offsetsIn(leader, "/records?topic=" + partition.topic())).hasSize(2);
        assertThat(leader.samples())
                .contains(
                        "tideline_partition_produced_bytes_total" + labels + batch.sizeInBytes() + ".0",
                        "tideline_partition_fetched_bytes_total" + labels + batch.sizeInBytes() + ".0",
                        "tideline_partition_high_watermark" + labels + "2.0")
                .anyMatch(line ->
                        line.startsWith("tideline_listener_errors_total{api=\"Fetch\",error=\"OFFSET_OUT_OF_RANGE\"}"));

        cluster.topics().delete(partition.topic());
        assertThat(leader.samples()).noneMatch(line -> line.contains(partition.topic()));
    }

    @Test
    void aGroupsLagIsInRecordsAndSecondsAndGoesWithIt(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        long now = System.currentTimeMillis();
        partition.append(Batches.batchAt(Compression.NONE, now - 7_200_000));
        partition.append(Batches.batchAt(Compression.NONE, now - 3_600_000));
        partition.append(Batches.batchAt(Compression.NONE, now));
        RawGroup group = RawGroup.find(cluster, "a\"} 1\nforged 1\\");
        assertThat(group.commit(partition.topic(), 1)).isEqualTo(Errors.NONE);
        String labels =
                "{group=\"a\\\"} 1\\nforged 1\\\\\",partition=\"0\",topic=\"%s\"} ".formatted(partition.topic());
        Web coordinator = Web.of(group.node());

        waitFor("the lag")
                .untilAsserted(() -> assertThat(coordinator.samples())
                        .contains("tideline_group_lag_records" + labels + "2.0")
                        .anyMatch(line -> line.startsWith("tideline_group_lag_seconds" + labels + "36"))
                        .noneMatch(line -> line.startsWith("forged")));

        assertThat(group.delete()).isEqualTo(Errors.NONE);
        assertThat(coordinator.samples()).noneMatch(line -> line.contains("forged"));
    }

    @Test
    void aBatchWithNoTimestampLagsInRecordsAndHasNoAge(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(Batches.batchAt(Compression.NONE, -1));
        RawGroup group = RawGroup.fresh(cluster);
        assertThat(group.commit(partition.topic(), 0)).isEqualTo(Errors.NONE);
        String labels = "{group=\"%s\",partition=\"0\",topic=\"%s\"} ".formatted(group.id(), partition.topic());

        List<String> samples = waitFor("the lag")
                .until(
                        Web.of(group.node())::samples,
                        lines -> lines.contains("tideline_group_lag_records" + labels + "1.0"));

        assertThat(samples).noneMatch(line -> line.startsWith("tideline_group_lag_seconds" + labels));
    }

    @Test
    void withOneNodeDownTheOthersAreReadyButNotStoppable(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        Web leader = Web.of(partition.node());
        waitFor("all replicas").until(() -> leader.get("/stoppable").statusCode() == 200);

        cluster.nodesOtherThan(partition.node()).get(0).kill();
        cluster.awaitMembership();
        partition.append(Batches.batch("a", "b"));

        assertThat(leader.get("/live").statusCode()).isEqualTo(200);
        assertThat(leader.get("/ready").statusCode()).isEqualTo(200);
        assertThat(leader.get("/stoppable").statusCode()).isEqualTo(503);
        assertThat(leader.text("/stoppable")).contains("only 1 of 3 voters");
        assertThat(leader.samples())
                .contains(
                        "tideline_partition_replica_lag_records{partition=\"0\",topic=\"%s\"} 2.0"
                                .formatted(partition.topic()),
                        "tideline_nodes_fenced 1.0")
                .doesNotContain("tideline_cluster_under_replicated_partitions 0.0");
    }

    @Test
    void aNodeWithAPartitionsOnlyReplicaIsNotStoppable(Cluster cluster) {
        RawPartition lone = RawPartition.create(
                cluster,
                new CreateTopicsRequestData.CreatableTopic()
                        .setName(Names.fresh("lone"))
                        .setNumPartitions(1)
                        .setReplicationFactor((short) 1));

        waitFor("its objection")
                .until(
                        () -> Web.of(lone.node()).text("/stoppable"),
                        text -> text.matches("No: too few replicas .* for \\d+ of this node's partitions. "));

        cluster.topics().delete(lone.topic());
    }

    @Test
    void theAlertRulesAreValidAndUseOnlyMetricsThatExist(Cluster cluster) throws IOException {
        Prerequisites.requireProgram("promtool");
        Path rules = Checkout.root().resolve("cli/src/release/config/alerts.yml");
        RawPartition partition = RawPartition.create(cluster);
        RawGroup group = RawGroup.fresh(cluster);
        group.commit(partition.topic(), 0);

        assertThat(Programs.run("promtool", "check", "rules", "--lint-fatal", rules.toString()))
                .contains("SUCCESS");
        assertThat(Programs.run(
                        "promtool",
                        "test",
                        "rules",
                        Checkout.root()
                                .resolve("integration-tests/src/test/resources/alerts-test.yml")
                                .toString()))
                .contains("SUCCESS");

        assertThat(Web.of(group.node()).get("/metrics").body()).doesNotContainPattern("# HELP tideline_\\S+ *\n");

        String text = Files.readString(rules);
        assertThat(text.split("- alert:")).hasSameSizeAs(text.split(" action:"));
        Set<String> used = Pattern.compile("\\b(tideline|jvm|process)_[a-z_]+")
                .matcher(text)
                .results()
                .map(MatchResult::group)
                .collect(Collectors.toSet());
        waitFor("every metric")
                .untilAsserted(() -> assertThat(cluster.nodes().stream()
                                .flatMap(node -> Web.of(node).samples().stream())
                                .map(line -> line.split("[{ ]", 2)[0]))
                        .containsAll(used));
    }

    @Test
    void pagingShowsEveryRecordOfEveryPartitionOnce(Cluster cluster) {
        String topic = Names.fresh("paged");
        cluster.topics()
                .create(new CreateTopicsRequestData.CreatableTopic()
                        .setName(topic)
                        .setNumPartitions(3)
                        .setReplicationFactor((short) 3));
        List<String> written = TextRecords.spread(
                cluster, topic, IntStream.range(0, 70).mapToObj(i -> "v" + i).toArray(String[]::new));
        Web web = Web.of(cluster.node(1));

        List<String> shown = new ArrayList<>();
        for (Optional<String> link = Optional.of("/records?from=oldest&topic=" + topic); link.isPresent(); ) {
            String page = web.get(link.get()).body();
            Pattern.compile(">(v\\d+@\\d)<").matcher(page).results().forEach(found -> shown.add(found.group(1)));
            link = LATER.matcher(page)
                    .results()
                    .findAny()
                    .map(found -> found.group(1).replace("&amp;", "&").replace("&#61;", "="));
        }

        assertThat(shown).containsExactlyInAnyOrderElementsOf(written);
    }

    @Test
    void aPageOfRecordsFollowsALeaderThatMoves(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(Batches.batch("steady"));
        Commands commands = new Commands(cluster.bootstrapServers());
        Web web = Web.of(cluster.node(1));

        CompletableFuture<Void> moves = CompletableFuture.runAsync(() -> {
            for (int i = 0; i < 6; i++) {
                int leader = cluster.topics().leader(partition.topic(), 0).id();
                commands.run("node maintenance " + leader);
                commands.run("node resume " + leader);
            }
        });
        Set<String> pages = new HashSet<>();
        do {
            pages.add(web.text("/records?from=oldest&topic=" + partition.topic()));
        } while (!moves.isDone());

        moves.join();
        assertThat(pages).allSatisfy(page -> assertThat(page).contains("steady"));
    }

    @Test
    void aPageOfRecordsWaitsForTheSuccessorOfAFrozenLeader(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(Batches.batch("steady"));
        Web web = Web.of(cluster.nodesOtherThan(partition.node()).get(0));

        partition.node().freeze();

        assertThat(web.text("/records?from=oldest&topic=" + partition.topic())).contains("steady");
    }

    @Test
    void recordsAreFoundByOffsetOrTimeAndBadInputGetsAMessage(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        long minute = System.currentTimeMillis() / 60_000 * 60_000;
        partition.append(Batches.batchAt(Compression.gzip().build(), minute - 120_000, minute - 60_000, minute));
        Web web = Web.of(cluster.nodesOtherThan(partition.node()).get(0));
        String records = "/records?topic=" + partition.topic();

        assertThat(offsetsIn(web, records + "&position=2")).containsExactly("2");
        assertThat(offsetsIn(web, records + "&position=" + Instant.ofEpochMilli(minute - 90_000)))
                .containsExactly("1", "2");
        assertThat(offsetsIn(web, records)).containsExactly("2", "1", "0");
        Map.of(
                        "&position=4",
                        "from 0 to 3",
                        "&position=-1",
                        "from 0 to 3",
                        "&position=99999999999999999999",
                        "from 0 to 3",
                        "&position=noon",
                        "is not a time",
                        "&partition=1",
                        "from 0 to 0",
                        "&from=oldest&after=7.1",
                        "do not fit",
                        "&from=elsewhere",
                        "Choose where",
                        "&find=" + "x".repeat(201),
                        "at most 200 characters")
                .forEach((query, message) -> {
                    HttpResponse<String> page = web.get(records + query);
                    assertThat(page.statusCode()).as(query).isEqualTo(400);
                    assertThat(Web.textOf(page)).contains(message);
                });
        assertThat(Web.textOf(web.post(
                        "/create-topic", "name", "long", "settings", "a=" + "x".repeat(40_000), "step", "review")))
                .contains("too long");
        assertThat(web.text("/records?topic=no+such")).contains("There is no topic “no such”");
        assertThat(web.text("/group?group=no+such")).contains("There is no group “no such”");
    }

    @Test
    void hugeRecordsAreCutShortAndTheNewestIsStillReached(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        IntStream.range(0, 12).forEach(i -> partition.append(Batches.batch("é" + "x".repeat(599_998))));
        Web web = Web.of(cluster.node(1));
        String records = "/records?topic=" + partition.topic();

        assertThat(offsetsIn(web, records)).startsWith("11", "10");
        assertThat(web.text(records + "&format=hex"))
                .contains("c3 a9 78 78", "Cut short: the first 4,096 of 600,000 bytes.")
                .hasSizeLessThan(200_000);
    }

    @Test
    void aRecordWithAMillionHeadersShowsItsFirstFew(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        Header[] headers =
                Collections.nCopies(1_000_000, new RecordHeader("", null)).toArray(Header[]::new);
        partition.append(MemoryRecords.withRecords(
                Compression.gzip().build(),
                new SimpleRecord(System.currentTimeMillis(), null, "v".getBytes(UTF_8), headers)));

        assertThat(Web.of(cluster.node(1)).text("/records?topic=" + partition.topic()))
                .contains("and 999,984 more headers");
    }

    @Test
    void theNewestCommittedRecordsShowBehindAbortedAndOpenTransactions(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(Batches.batch("committed"));
        try (Producer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", cluster.bootstrapServers(), "transactional.id", partition.topic()),
                new StringSerializer(),
                new StringSerializer())) {
            producer.initTransactions();
            for (String fate : List.of("aborted", "open")) {
                producer.beginTransaction();
                IntStream.range(0, 200).forEach(i -> producer.send(new ProducerRecord<>(partition.topic(), fate)));
                producer.flush();

                assertThat(offsetsIn(Web.of(cluster.node(1)), "/records?topic=" + partition.topic()))
                        .containsExactly("0");
                producer.abortTransaction();
            }
        }
    }

    @Test
    void anotherSiteCanNeitherActNorPoseAsTheNode(Cluster cluster) throws IOException {
        ClusterNode node = cluster.node(1);
        String name = Names.fresh("forged");

        assertThat(Web.of(node)
                        .with("Sec-Fetch-Site", "cross-site")
                        .post("/create-topic", "name", name, "step", "confirm")
                        .statusCode())
                .isEqualTo(403);
        Web.of(node).get("/create-topic?step=confirm&name=" + name);
        assertThat(Web.of(node).get("/topic?topic=" + name).statusCode()).isEqualTo(404);

        assertThat(underAnotherName(node, "/")).startsWith("HTTP/1.1 421").contains("http.allowed.hosts");
        for (String exempt : List.of("/live", "/ready", "/metrics")) {
            assertThat(underAnotherName(node, exempt)).startsWith("HTTP/1.1 200");
        }
    }

    private static List<String> offsetsIn(Web web, String target) {
        return OFFSET.matcher(web.get(target).body())
                .results()
                .map(found -> found.group(1))
                .toList();
    }

    private static String underAnotherName(ClusterNode node, String path) throws IOException {
        try (Socket socket =
                new Socket(node.layout().host(), node.layout().ports().monitoring())) {
            socket.getOutputStream()
                    .write("GET %s HTTP/1.0\r\nHost: rebound.example\r\n\r\n"
                            .formatted(path)
                            .getBytes(UTF_8));
            return new String(socket.getInputStream().readAllBytes(), UTF_8);
        }
    }
}
