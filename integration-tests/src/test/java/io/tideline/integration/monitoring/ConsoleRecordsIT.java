package io.tideline.integration.monitoring;

import static io.tideline.harness.process.Wait.waitFor;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.RawTransaction;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TextRecords;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.Web;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;

@TidelineOnly("Kafka has no console")
@Slow
class ConsoleRecordsIT extends InABrowser {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.ofProcesses(MonitoringIT.SPEC);

    @Test
    void anOffsetThatIsTypedIsUsedWhateverTheListSays(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(Batches.batch("a", "b", "c", "d"));
        browser.open(cluster.node(1), "/records?topic=" + partition.topic());

        browser.type("position", "2", Keys.ENTER);
        browser.awaitExactly("#records .value", "c", "d");

        browser.type("from", "Oldest");
        browser.press("Show");
        browser.awaitExactly("#records .value", "a", "b", "c", "d");
    }

    /** Each seed has transactions that abort, timestamps that go back, and either compaction or large records. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void pagesHoldEachRecordOnceAndInOneOrderBothWays(int seed, Cluster cluster) {
        boolean compacts = seed % 2 == 0;
        String topic = createTopic(
                cluster,
                3,
                compacts
                        ? Map.of("cleanup.policy", "compact", "segment.ms", "100", "min.cleanable.dirty.ratio", "0")
                        : Map.of());
        writeHistory(cluster, topic, new Random(seed), compacts);
        List<ConsumerRecord<String, String>> committed = waitFor("compaction")
                .until(
                        () -> TextRecords.readToEnd(cluster, topic, new StringDeserializer()),
                        read -> !compacts
                                || read.stream()
                                                .map(ConsumerRecord::key)
                                                .distinct()
                                                .count()
                                        == read.size());
        List<String> places = committed.stream()
                .map(record -> record.partition() + ":" + record.offset())
                .toList();
        assertThat(places).hasSizeGreaterThan(150);
        String records = "/records?topic=" + topic;

        List<String> forward = pageThrough(cluster, records + "&from=oldest", "Later");
        List<String> backward = pageThrough(cluster, records, "Earlier");
        List<String> ofOne = pageThrough(cluster, records + "&partition=1", "Earlier");

        assertThat(forward).containsExactlyInAnyOrderElementsOf(places);
        Collections.reverse(backward);
        assertThat(backward).isEqualTo(forward);
        Collections.reverse(ofOne);
        assertThat(ofOne)
                .isEqualTo(
                        places.stream().filter(place -> place.startsWith("1:")).toList())
                .isEqualTo(
                        forward.stream().filter(place -> place.startsWith("1:")).toList());
    }

    @Test
    void aLivePageGoesByArrival(Cluster cluster) {
        String topic = createTopic(cluster, 2, Map.of());
        TextRecords.write(
                cluster,
                IntStream.range(0, 60)
                        .mapToObj(i -> new ProducerRecord<String, String>(topic, 0, null, "now " + i))
                        .toList());
        browser.open(cluster.node(1), "/records?topic=" + topic);

        TextRecords.write(
                cluster,
                List.of(new ProducerRecord<>(topic, 1, System.currentTimeMillis() - 3_600_000, null, "back-dated")));
        browser.await("#records .value", "back-dated");
        TextRecords.write(cluster, List.of(new ProducerRecord<>(topic, 0, null, "latest")));
        browser.await("#records .value", "latest");

        assertThat(browser.texts("#records .value"))
                .startsWith("latest", "back-dated", "now 59")
                .endsWith("now 12");
        browser.follow("Earlier");
        assertThat(browser.texts("#records .value")).startsWith("now 11").hasSize(12);
    }

    @Test
    void aRecordSentBehindAnOpenTransactionSaysSoAndShowsOnceThatIsAborted(Cluster cluster) throws IOException {
        RawPartition partition = RawPartition.create(cluster);
        RawTransaction transaction = RawTransaction.start(cluster, true, 600_000);
        transaction.append(partition, 0, "key", "never committed");
        browser.open(cluster.node(1), "/send-record?topic=" + partition.topic());
        browser.type("value", "behind");
        browser.press("Review");
        browser.await("#question", "partition 0");
        browser.press("Confirm");

        browser.await("#records", "An open transaction holds back partition 0 from offset 0 to its end at 2");
        browser.screenshot("held-back");
        browser.open(cluster.node(1), "/records?from=newest&topic=" + partition.topic());
        assertThat(browser.script("return document.body.dataset.refresh")).isEqualTo("0");
        browser.press("Show the open transactions");
        browser.await("#transactions tr", transaction.id());
        assertThat(browser.texts("#transactions td")).contains("• Open", partition.topic() + ": 0");
        browser.screenshot("transactions");
        browser.open(cluster.node(1), "/abort-transaction?id=" + transaction.id());
        browser.await("#question", "fenced");
        browser.press("Confirm");

        browser.await("#notice", "aborted");
        assertThat(browser.texts("#transactions th")).doesNotContain(transaction.id());
        assertThat(Errors.forCode(transaction.tryToEnd(true).errorCode())).isEqualTo(Errors.PRODUCER_FENCED);
        browser.open(cluster.node(1), "/records?position=0&topic=" + partition.topic());
        browser.awaitExactly("#records .value", "behind");
    }

    @Test
    void anAbortThatIsConfirmedLateLeavesTheNextTransactionAlone(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        RawTransaction first = RawTransaction.start(cluster, true);
        first.append(partition, 0, "key", "first");
        browser.open(cluster.node(1), "/abort-transaction?id=" + first.id());
        RawTransaction second = first.end(true);
        second.append(partition, 0, "key", "second");

        browser.press("Confirm");

        browser.await("[role=alert]", "Nothing was aborted");
        second.end(true);
    }

    @Test
    void aStartInsideMuchAbortedDataGoesOnToWhatIsCommitted(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        RawTransaction aborted = RawTransaction.start(cluster, true);
        IntStream.range(0, 12).forEach(i -> aborted.append(partition, i, "key", "x".repeat(600_000)));
        aborted.end(false);
        partition.append(Batches.batch("committed"));

        browser.open(cluster.node(1), "/records?position=1&topic=" + partition.topic());

        browser.awaitExactly("#records .value", "committed");
    }

    @Test
    void jsonIsJudgedByItsBytesAndALongValueCanBeHadWhole(Cluster cluster) throws IOException {
        RawPartition partition = RawPartition.create(cluster);
        String large = "{\"items\":[" + "\"zwölf\",".repeat(700) + "\"last\"]}";
        partition.append(Batches.batch(large, "{\r\n\"a\": 1\r\n}", "\"a\u0001b\"", large + "}"));
        browser.open(cluster.node(1), "/records?from=oldest&format=json&topic=" + partition.topic());

        List<String> values = browser.texts("#records .value");
        assertThat(values.get(0))
                .startsWith("{\n  \"items\": [\n")
                .contains("Cut short")
                .doesNotContain("not JSON");
        assertThat(values.get(1)).isEqualTo("{\n  \"a\": 1\n}");
        assertThat(values.subList(2, 4)).allSatisfy(value -> assertThat(value).contains("not JSON"));
        browser.screenshot("json");

        browser.follow("Show all of it");
        assertThat(browser.texts("#value").get(0)).endsWith("\"last\"\n  ]\n}");
        browser.screenshot("record");
        HttpResponse<String> download = Web.of(cluster.node(1)).get(browser.linkOf("Download the value"));
        assertThat(download.body()).isEqualTo(large);
        assertThat(download.headers().firstValue("Content-Disposition").orElseThrow())
                .startsWith("attachment");
    }

    @Test
    void keysThatDifferLookDifferentAndCanBeFound(Cluster cluster) throws IOException {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(MemoryRecords.withRecords(
                Compression.NONE,
                Stream.of("00000080", "00000081", "20", "2020", "")
                        .map(key -> new SimpleRecord(
                                System.currentTimeMillis(), HexFormat.of().parseHex(key), key.getBytes(UTF_8)))
                        .toArray(SimpleRecord[]::new)));
        browser.open(cluster.node(1), "/records?from=oldest&topic=" + partition.topic());

        assertThat(browser.texts("#records .key"))
                .containsExactly("\\x00\\x00\\x00\\x80", "\\x00\\x00\\x00\\x81", "\\x20", "\\x20\\x20", "empty");
        browser.screenshot("keys");

        browser.type("in", "The whole key, in hex");
        browser.type("find", "00 00 00 81", Keys.ENTER);
        browser.awaitExactly("#records .value", "00000081");
        browser.retype("find", "8g");
        browser.press("Show");
        browser.await("[role=alert]", "“8g” is not hex");
    }

    @Test
    void aSearchFindsTextInAllPartitionsFromTheNewestOn(Cluster cluster) throws IOException {
        String topic = createTopic(cluster, 3, Map.of());
        String straw = "x".repeat(5_000);
        long start = System.currentTimeMillis() - 10_000;
        TextRecords.write(
                cluster,
                IntStream.range(0, 3_000)
                        .mapToObj(i -> new ProducerRecord<>(
                                topic, i % 3, start + i, "key " + i, straw + (i % 1_000 == 7 ? "<needle>" : "")))
                        .toList());
        browser.open(cluster.node(1), "/records?topic=" + topic);

        browser.type("find", "<needle>", Keys.ENTER);
        assertThat(keysFound()).containsExactly("key 2007", "key 1007", "key 7");
        browser.screenshot("search");

        browser.open(cluster.node(1), "/records?from=oldest&in=key&find=key+100&topic=" + topic);
        assertThat(keysFound()).containsExactly("key 100");
    }

    /** The batches are small, and hold 2 GB that all but match everywhere, which is far more than one step of a search reads. */
    @Test
    void aLongSearchShowsItsProgressGoesOnByItselfAndCanBeStopped(Cluster cluster) throws IOException {
        RawPartition partition = RawPartition.create(cluster);
        MemoryRecords straw = Batches.batch(
                Compression.zstd().build(),
                Collections.nCopies(20, "ab".repeat(1_000_000)).toArray(String[]::new));
        IntStream.range(0, 50).forEach(i -> partition.append(straw));
        browser.open(cluster.node(1), "/records?from=oldest&find=" + "ab".repeat(90) + "c&topic=" + partition.topic());

        browser.await("#scan", "of 1,000 offsets are left to read");
        waitFor("a further step")
                .until(() -> browser.script("return location.search").toString().contains("step="));
        browser.script("document.getElementById('stop').click()");

        browser.awaitExactly("#scan .button", "Go on");
        browser.screenshot("search-progress");
    }

    @Test
    void aTombstoneIsAKeyWithNoValue(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        browser.open(cluster.node(1), "/send-record?topic=" + partition.topic());
        browser.type("tombstone", " ");
        browser.press("Review");
        browser.await("[role=alert]", "Give the key");
        browser.type("key", "gone", Keys.ENTER);
        browser.await("dd", "a tombstone");
        browser.press("Confirm");

        browser.awaitExactly("#records .key, #records .value", "gone", "null");
        assertThat(TextRecords.committed(cluster, partition.topic())).containsExactly((String) null);
    }

    @Test
    void recordsAndEventsFitAPhone(Cluster cluster) throws IOException {
        RawPartition partition = RawPartition.create(cluster);
        TextRecords.spread(
                cluster, partition.topic(), "a value with enough words in it to need a second line on a phone");
        try {
            browser.resize(375, 800);
            for (String page : List.of("records", "events")) {
                browser.open(
                        cluster.node(1),
                        page.equals("events") ? "/" : "/records?from=newest&topic=" + partition.topic());
                assertThat(browser.texts("#%s .wide".formatted(page))).isNotEmpty();
                browser.script("document.getElementById(arguments[0]).scrollIntoView()", page);
                browser.screenshot("phone-" + page);
                assertThat(browser.script(
                                "const card = document.getElementById(arguments[0]);"
                                        + " return [card, document.documentElement].every(box => box.scrollWidth <= Math.min(375, box.clientWidth))",
                                page))
                        .as("%s need no scrolling sideways", page)
                        .isEqualTo(true);
            }
        } finally {
            browser.resize(1_280, 900);
        }
    }

    /** A step of a search may run out of time, and then has a link to the next. */
    private static List<String> keysFound() {
        List<String> keys = new ArrayList<>();
        while (true) {
            waitFor("a step of the search that does not go on by itself")
                    .ignoreExceptions()
                    .until(
                            () -> browser.script(
                                    "return location.search.includes('find=') && document.readyState === 'complete' && !document.querySelector('[data-goes-on]')"),
                            Boolean.TRUE::equals);
            keys.addAll(browser.texts("#records .key"));
            if (browser.texts("#scan").isEmpty()) {
                return keys;
            }
            browser.follow("Go on");
        }
    }

    private static List<String> pageThrough(Cluster cluster, String first, String link) {
        List<String> places = new ArrayList<>();
        for (browser.open(cluster.node(2), first); ; browser.follow(link)) {
            List<String> cells = browser.texts("#records .partition, #records .offset");
            for (int i = 0; i < cells.size(); i += 2) {
                places.add(cells.get(i) + ":" + cells.get(i + 1).replace(",", ""));
            }
            if (!browser.texts(".pager a").contains(link)) {
                return places;
            }
        }
    }

    private static void writeHistory(Cluster cluster, String topic, Random random, boolean compacts) {
        Map<String, Object> config = Map.of(
                "bootstrap.servers",
                cluster.bootstrapServers(),
                "transactional.id",
                topic,
                "compression.type",
                compacts ? "lz4" : "none");
        try (Producer<String, String> producer =
                new KafkaProducer<>(config, new StringSerializer(), new StringSerializer())) {
            producer.initTransactions();
            for (int transaction = 0; transaction < 12; transaction++) {
                producer.beginTransaction();
                for (int left = random.nextInt(compacts ? 400 : 80); left >= 0; left--) {
                    long time =
                            System.currentTimeMillis() + random.nextInt(40) - (random.nextInt(10) == 0 ? 60_000 : 0);
                    String value = "x".repeat(!compacts && random.nextInt(8) == 0 ? 500_000 : 10);
                    producer.send(new ProducerRecord<>(topic, null, time, "key " + random.nextInt(250), value));
                }
                producer.flush();
                if (transaction % 3 == 1) {
                    producer.abortTransaction();
                } else {
                    producer.commitTransaction();
                }
            }
        }
        waitFor("the last markers")
                .until(
                        () -> Web.of(cluster.node(2)).text("/records?topic=" + topic),
                        page -> !page.contains("holds back"));
    }
}
