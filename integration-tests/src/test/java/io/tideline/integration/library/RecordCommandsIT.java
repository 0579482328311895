package io.tideline.integration.library;

import static io.tideline.harness.process.Wait.waitFor;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.client.Consumer;
import io.tideline.client.Deserializer;
import io.tideline.client.Header;
import io.tideline.client.OutgoingRecord;
import io.tideline.client.Producer;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.Serializer;
import io.tideline.client.TopicPartition;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.Commands;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.RawTransaction;
import io.tideline.integration.fixture.Slow;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Copying, selecting and trimming records with commands, on either kind of cluster. */
class RecordCommandsIT extends WithLibrary {
    private final Instant origin = Instant.ofEpochSecond(Instant.now().getEpochSecond() - 3600);
    private final String other = topic + "-other";
    private Commands commands;

    @BeforeEach
    void aim() {
        commands = new Commands(cluster.bootstrapServers());
    }

    @Test
    void topicIsCopiedFaithfullyThroughJson() {
        createTopic(2);
        cluster.topics().create(Requests.topic(other, 2, 3));
        byte[] binary = {0, (byte) 0x80, '\n', (byte) 0xFF};
        byte[] empty = {};
        try (Producer<byte[], byte[]> producer =
                tideline.producer(Serializer.bytes(), Serializer.bytes()).build()) {
            for (OutgoingRecord<byte[], byte[]> record : List.of(
                    OutgoingRecord.of(topic, binary, binary)
                            .withHeader(new Header("h", binary))
                            .withHeader(new Header("h", null))
                            .withHeader(new Header("", empty))
                            .withTimestamp(origin),
                    OutgoingRecord.<byte[], byte[]>of(topic, empty, null).withTimestamp(origin.minusMillis(1)),
                    OutgoingRecord.of(topic, empty, empty).withoutTimestamp(),
                    OutgoingRecord.<byte[], byte[]>of(topic, null, empty))) {
                producer.send(record.withPartition(0));
                producer.send(record.withPartition(1));
            }
        }

        commands.reading(commands.run("consume " + topic + " --until-end --format json")
                        .bytes())
                .run("produce " + other + " --input json");

        assertThat(read(other))
                .usingRecursiveFieldByFieldElementComparatorIgnoringFields("topicPartition.topic")
                .containsExactlyInAnyOrderElementsOf(read(topic))
                .anyMatch(record -> record.timestampMillis() == -1);
    }

    @Test
    void badLinesOfJsonAreNamedAndInputOfAnotherKindSendsNothing() {
        createTopic(1);
        String produce = "produce " + topic + " --input json";
        String elsewhere = "{\"partition\":5,\"timestamp\":1,\"value\":\"b\"}\n";

        assertThat(commands.reading("[\n{\"value\":\"stray\"}\n]")
                        .expect(2, produce)
                        .err())
                .hasLineCount(1)
                .contains("Line 1: It is an array", "Nothing has been sent.");
        assertThat(commands.reading("{\"value\":\"a\"}\n\n{\"key\":\"k\"}\n" + elsewhere)
                        .expect(8, produce)
                        .err())
                .contains("Line 3: It has no 'value'", "Line 4: ", "--ignore partition", "Sent 1 ", "Not written: 2.");
        commands.reading(elsewhere).run(produce + " --ignore partition,timestamp");

        assertThat(commands.run("consume " + topic + " --until-end").lines()).containsExactly("a", "b");
        assertThat(commands.json("consume " + topic + " --last 1 --until-end")
                        .get("timestamp")
                        .asLong())
                .isGreaterThan(origin.toEpochMilli());
    }

    @Test
    void timestampsInSecondsAndInputThatBreaksOffDoNotGoUnreported() {
        createTopic(1);
        String line = "{\"timestamp\":1700000000,\"value\":\"a\"}\n";
        InputStream broken = new FilterInputStream(InputStream.nullInputStream()) {
            @Override
            public int read(byte[] into, int at, int length) throws IOException {
                throw new IOException("Input/output error");
            }
        };

        assertThat(commands.reading(new SequenceInputStream(
                                new ByteArrayInputStream(line.repeat(2).getBytes(UTF_8)), broken))
                        .expect(1, "produce " + topic + " --input json")
                        .err())
                .hasLineCount(3)
                .contains("Line 1: ", "1970-01-20", "Input/output error", "Sent 2 records", "Stopped after line 2.");
    }

    @Test
    void signalWhileWaitingForInputSendsTheWholeLinesAndSaysHowFarItGot() {
        createTopic(1);
        CompletableFuture<Void> signal = new CompletableFuture<>();
        CompletableFuture<Integer> moreInput = new CompletableFuture<>();
        InputStream input = textAndThen("a\nb\nhalf a li", () -> {
            signal.complete(null);
            return moreInput.join();
        });

        try {
            assertThat(commands.reading(input)
                            .stoppedBy(signal)
                            .expect(1, "produce " + topic)
                            .err())
                    .contains("a signal", "Sent 2 records", "Stopped after line 2.");
        } finally {
            moreInput.complete(-1);
        }

        assertThat(commands.run("consume " + topic + " --until-end").lines()).containsExactly("a", "b");
    }

    @Test
    void lineThatFillsTheHeapIsNamedAndThoseBeforeItAreCounted() {
        createTopic(1);
        InputStream input = textAndThen("{\"value\":\"a\"}\n{\"value\":\"", () -> {
            throw new OutOfMemoryError("Java heap space");
        });

        assertThat(commands.reading(input)
                        .expect(1, "produce " + topic + " --input json")
                        .err())
                .hasLineCount(2)
                .contains("Line 2: ", "TIDELINE_COMMAND_JAVA_OPTS", "Sent 1 record ", "Stopped after line 1.");
    }

    @Test
    void tombstoneGoesToItsPartitionWithItsHeaders() {
        createTopic(2);
        commands.reading("k\n").expect(5, "produce " + topic + " --partition 2");

        commands.reading("k\n\n").run("produce " + topic + " --tombstones --partition 1 --header a=b=c --header a=");

        assertThat(commands.run("consume " + topic + " --until-end --format json")
                        .out())
                .hasLineCount(1)
                .contains("\"partition\":1", """
                        "key":"k","value":null,"headers":[{"name":"a","value":"b=c"},{"name":"a","value":""}]""");
    }

    @Test
    void recordsOfSeveralTopicsAreChosenByCountTimeAndContent() {
        createTopic(2);
        cluster.topics().create(Requests.topic(other, 1, 3));
        try (Producer<String, String> producer = producer().build()) {
            for (int second = 0; second < 30; second++) {
                producer.send(OutgoingRecord.of(second % 3 == 2 ? other : topic, "k" + second % 10, "" + second)
                        .withPartition(second % 3 % 2)
                        .withTimestamp(origin.plusSeconds(second)));
            }
        }
        String both = "consume " + topic + " " + other;

        assertThat(commands.run(both + " --last 4 --until-end").lines())
                .containsExactlyInAnyOrder("26", "27", "28", "29");
        assertThat(commands.run("consume --pattern " + topic + ".* --key k1 --last 2 --until-end --template "
                                + "%{topic}/%{partition}:%{value}")
                        .lines())
                .containsExactlyInAnyOrder(other + "/0:11", topic + "/0:21");
        assertThat(commands.run(both + " --since " + origin.plusSeconds(5) + " --until " + origin.plusSeconds(8))
                        .lines())
                .containsExactlyInAnyOrder("5", "6", "7");
        assertThat(commands.run(both + " --group " + group + " --until " + origin.plusSeconds(3))
                        .lines())
                .containsExactlyInAnyOrder("0", "1", "2");
        assertThat(admin.groups().offsets(group).join())
                .isEqualTo(Map.of(partition(0), 1L, partition(1), 1L, new TopicPartition(other, 0), 1L));
        commands.expect(5, "consume --pattern " + topic.substring(1));
    }

    @Test
    @Slow
    void trimShowsAndAsksAndDeletesNoMoreThanItIsTold() {
        createTopic(2);
        try (Producer<String, String> producer = producer().build()) {
            for (int second = 0; second < 8; second++) {
                producer.send(OutgoingRecord.<String, String>of(topic, null, "" + second)
                        .withPartition(second % 2)
                        .withTimestamp(origin.plusSeconds(second)));
            }
        }
        String trim = "topic trim " + topic;

        assertThat(commands.json(trim + " --all --dry-run").findValuesAsText("newStartOffset"))
                .containsExactly("4", "4");
        commands.expect(7, trim + " --all");
        commands.expect(2, trim + " --before-offset 1 --yes");
        commands.expect(2, trim + " --partition 0 --before-offset 5 --yes");
        commands.run(trim + " --before " + origin.plusSeconds(3) + " --yes");
        assertThat(startOffsets()).containsExactly(2L, 1L);
        commands.run(trim + " --partition 1 --before-offset 3 --yes");
        assertThat(commands.run(trim + " --partition 1 --before-offset 2").err())
                .contains("nothing to delete");
        assertThat(startOffsets()).containsExactly(2L, 3L);
    }

    @Test
    @Slow
    void trimStopsAtAnOpenTransactionUnlessItIsGivenAnOffset() {
        RawPartition raw = RawPartition.create(cluster, Requests.topic(topic, 1, 3));
        write(0, "old");
        RawTransaction open = RawTransaction.start(cluster, false);
        open.append(raw, 0, "k", "open");
        write(0, "behind");
        String trim = "topic trim " + topic;

        Commands.Output byOffset = commands.run(trim + " --before-offset 2 --dry-run");
        assertThat(byOffset.out()).containsPattern("\n0 +0 +2 +3\n");
        assertThat(byOffset.err()).contains("a transaction open from offset 1 on");
        assertThat(commands.run(trim + " --before-offset 1 --dry-run").err()).doesNotContain("transaction");
        for (String bound : List.of(" --before 0s", " --all")) {
            assertThat(commands.run(trim + bound + " --yes").err()).contains("keeps its records from offset 1 on");
            assertThat(raw.startOffset()).isEqualTo(1);
        }

        open.end(true);
        waitFor("the commit to show")
                .untilAsserted(() -> assertThat(commands.run("consume " + topic + " --until-end")
                                .lines())
                        .containsExactly("open", "behind"));
    }

    @Test
    @Slow
    void trimByTimeShowsThatItEmptiesAPartitionAndRefusesTheFuture() {
        createTopic(2);
        commands.reading("{\"partition\":1,\"timestamp\":%s,\"value\":\"a\"}\n".formatted(origin.toEpochMilli()))
                .run("produce " + topic + " --input json");
        String trim = "topic trim " + topic + " --before ";
        Instant later = origin.plusSeconds(1);

        Commands.Output preview = commands.expect(7, trim + later);

        assertThat(preview.out()).contains("END-OFFSET").containsPattern("\n1 +0 +1 +1\n");
        assertThat(preview.err()).contains("empties partitions [1]", "which are from before " + later);
        assertThat(commands.expect(2, trim + origin.plusSeconds(7200) + " --yes")
                        .err())
                .hasLineCount(1)
                .contains("in the future", "--all");
        assertThat(startOffsets()).containsExactly(0L, 0L);
    }

    @Test
    @Slow
    void trimThatIsRefusedSaysWhyAndHowFarItGot() {
        cluster.topics().create(Requests.withConfig(Requests.topic(topic, 1, 3), "cleanup.policy", "compact"));
        commands.reading("k:v\n").run("produce " + topic + " --key-separator :");

        assertThat(commands.expect(1, "topic trim " + topic + " --all --yes").err())
                .contains("cleanup.policy", "Trimmed 0 of 1");
    }

    private static InputStream textAndThen(String text, IntSupplier nextRead) {
        return new SequenceInputStream(
                new ByteArrayInputStream(text.getBytes(UTF_8)), new FilterInputStream(InputStream.nullInputStream()) {
                    @Override
                    public int read(byte[] into, int at, int length) {
                        return nextRead.getAsInt();
                    }
                });
    }

    private List<Long> startOffsets() {
        return List.copyOf(admin.partitions()
                .startOffsets(List.of(partition(0), partition(1)))
                .join()
                .values());
    }

    private List<ReceivedRecord<byte[], byte[]>> read(String name) {
        try (Consumer<byte[], byte[]> consumer =
                tideline.consumer(Deserializer.bytes(), Deserializer.bytes()).build()) {
            consumer.assign(List.of(new TopicPartition(name, 0), new TopicPartition(name, 1)));
            return take(consumer, 6);
        }
    }
}
