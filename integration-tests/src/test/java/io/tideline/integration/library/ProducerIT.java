package io.tideline.integration.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.client.Acks;
import io.tideline.client.Compression;
import io.tideline.client.Consumer;
import io.tideline.client.Header;
import io.tideline.client.OutgoingRecord;
import io.tideline.client.Producer;
import io.tideline.client.Receipt;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.RefusedException;
import io.tideline.client.SendException;
import io.tideline.client.TopicAdmin;
import io.tideline.client.UnknownTopicException;
import io.tideline.harness.process.Wait;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.TextRecords;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ProducerIT extends WithLibrary {
    @ParameterizedTest
    @EnumSource
    void kafkasConsumerAndOursReadWhatWasSent(Compression codec) {
        createTopic(1);
        Instant time = Instant.now().minusSeconds(60);
        Producer<String, String> producer = producer().compression(codec).build();
        CompletableFuture<Receipt> first = producer.send(OutgoingRecord.of(topic, "kéy", "välue".repeat(20_000))
                .withTimestamp(time)
                .withHeader(Header.of("h", "1"))
                .withHeader(new Header("h", null)));
        CompletableFuture<Receipt> second = producer.send(topic, "gone", null);
        producer.close();

        assertThat(first).isCompletedWithValue(new Receipt(partition(0), 0, time.toEpochMilli()));
        assertThat(second.join().offset()).isEqualTo(1);
        List<ConsumerRecord<String, String>> theirs = readByKafka();
        assertThat(theirs).extracting(ConsumerRecord::key).containsExactly("kéy", "gone");
        assertThat(theirs).extracting(ConsumerRecord::value).containsExactly("välue".repeat(20_000), null);
        assertThat(theirs.get(0).timestamp()).isEqualTo(time.toEpochMilli());
        assertThat(theirs.get(0).headers())
                .extracting(header -> new Header(header.key(), header.value()))
                .containsExactly(Header.of("h", "1"), new Header("h", null));
        assertThat(admin.partitions().sizes(List.of(partition(0))).join().get(partition(0)) < 20_000)
                .isEqualTo(codec != Compression.NONE);

        Consumer<String, String> consumer = consumer().build();
        consumer.assign(List.of(partition(0)));
        assertThat(take(consumer, 2).get(0))
                .isEqualTo(new ReceivedRecord<>(
                        partition(0),
                        0,
                        time.toEpochMilli(),
                        "kéy",
                        "välue".repeat(20_000),
                        List.of(Header.of("h", "1"), new Header("h", null))));
    }

    @ParameterizedTest
    @EnumSource
    void eachThreadsRecordsArriveOnceAndInOrder(Acks acks) {
        createTopic(3);
        try (Producer<String, String> producer =
                producer().acks(acks).batchBytes(2000).bufferBytes(50_000).build()) {
            Stream.of("a", "b", "c", "d")
                    .map(key -> CompletableFuture.runAsync(
                            () -> IntStream.range(0, 2000).forEach(i -> producer.send(topic, key, Integer.toString(i))),
                            task -> new Thread(task).start()))
                    .toList()
                    .forEach(CompletableFuture::join);
            producer.flush();
            assertThat(producer.send(topic, "last", "").join().offset() < 0).isEqualTo(acks == Acks.NONE);
        }

        Consumer<String, String> consumer = consumer().build();
        consumer.assign(List.of(partition(0), partition(1), partition(2)));
        Map<String, List<String>> byKey = take(consumer, 8001).stream()
                .collect(Collectors.groupingBy(
                        ReceivedRecord::key, Collectors.mapping(ReceivedRecord::value, Collectors.toList())));
        assertThat(List.of("a", "b", "c", "d"))
                .allSatisfy(key -> assertThat(byKey.get(key))
                        .isEqualTo(IntStream.range(0, 2000)
                                .mapToObj(Integer::toString)
                                .toList()));
    }

    @Test
    void keyLandsWhereKafkasProducerPutsIt() {
        createTopic(7);
        List<String> keys = IntStream.range(0, 100).mapToObj(i -> "key-" + i).toList();
        TextRecords.write(
                cluster,
                keys.stream()
                        .map(key -> new ProducerRecord<>(topic, key, "theirs"))
                        .toList());
        Map<String, Integer> theirs =
                readByKafka().stream().collect(Collectors.toMap(ConsumerRecord::key, ConsumerRecord::partition));

        Producer<String, String> producer = producer().build();
        assertThat(keys.stream().map(key -> producer.send(topic, key, "ours")).toList())
                .extracting(sent -> sent.join().partition())
                .isEqualTo(keys.stream().map(theirs::get).toList());
    }

    @Test
    void recordsWithNoKeyAreSpreadEvenly() {
        createTopic(4);
        Producer<String, String> producer =
                producer().batchBytes(1000).linger(Duration.ofMinutes(1)).build();
        List<CompletableFuture<Receipt>> sends = IntStream.range(0, 800)
                .mapToObj(i -> producer.send(topic, "x".repeat(70)))
                .toList();
        producer.flush();

        assertThat(sends.stream()
                        .collect(Collectors.groupingBy(sent -> sent.join().partition(), Collectors.counting()))
                        .values())
                .hasSize(4)
                .allMatch(count -> count == 200);
    }

    @Test
    void namedPartitionOverridesThePartitionerAndMayBeNew() {
        createTopic(2);
        Producer<String, String> producer = producer()
                .partitioner((name, key, value, count) -> value.length % count)
                .build();
        assertThat(producer.send(topic, "k", "odd").join().partition()).isEqualTo(1);

        admin.topics().grow(topic, 3).join();

        assertThat(producer.send(OutgoingRecord.of(topic, "k", "odd").withPartition(2))
                        .join()
                        .partition())
                .isEqualTo(2);
    }

    @Test
    void recordThatIsTooLargeFailsAloneThoughItsBatchWasRefused() {
        cluster.topics().create(Requests.withConfig(Requests.topic(topic, 1, 3), "max.message.bytes", "2000"));
        Producer<String, String> producer = producer().build();
        List<String> values = IntStream.range(0, 200)
                .mapToObj(i -> i + "x".repeat(i == 120 ? 3000 : 100))
                .toList();

        List<CompletableFuture<Receipt>> sends =
                values.stream().map(value -> producer.send(topic, value)).toList();

        assertThatThrownBy(producer::flush).isInstanceOf(SendException.class);
        assertThat(failureOf(sends.get(120))).isInstanceOfSatisfying(SendException.class, failure -> {
            assertThat(failure.outcome()).isEqualTo(SendException.Outcome.NOT_WRITTEN);
            assertThat(((RefusedException) failure.getCause()).errorName()).isEqualTo("MESSAGE_TOO_LARGE");
        });
        assertThat(readByKafka())
                .extracting(ConsumerRecord::value)
                .isEqualTo(
                        values.stream().filter(value -> value.length() < 3000).toList());
    }

    @Test
    void recordStampedFarAheadFailsAloneThoughItsBatchWasRefused() {
        createTopic(1);
        Producer<String, String> producer =
                producer().linger(Duration.ofSeconds(10)).build();
        List<String> values = IntStream.range(0, 20).mapToObj(Integer::toString).toList();

        List<CompletableFuture<Receipt>> sends = values.stream()
                .map(value -> producer.send(OutgoingRecord.<String, String>of(topic, null, value)
                        .withTimestamp(Instant.now().plus(Duration.ofDays(value.equals("12") ? 1 : 0)))))
                .toList();

        assertThatThrownBy(producer::flush).isInstanceOf(SendException.class);
        assertThat(((RefusedException) failureOf(sends.get(12)).getCause()).errorName())
                .isEqualTo("INVALID_TIMESTAMP");
        assertThat(readByKafka())
                .extracting(ConsumerRecord::value)
                .isEqualTo(values.stream().filter(value -> !value.equals("12")).toList());
    }

    @Test
    void unknownTopicOrPartitionFailsWithAHintAndIsCreatedOnlyWhenAsked() {
        createTopic(1);
        String slip = topic + "x";
        Producer<String, String> producer = producer().build();
        CompletableFuture<Receipt> misspelt = producer.send(slip, "a");
        CompletableFuture<Receipt> illegal = producer.send("no spaces", "a");
        CompletableFuture<Receipt> beyond =
                producer.send(OutgoingRecord.of(topic, "k", "a").withPartition(5));

        assertThat(failureOf(misspelt))
                .hasCauseInstanceOf(UnknownTopicException.class)
                .hasMessage("There is no topic '%s'. Did you mean '%s'?", slip, topic);
        assertThat(failureOf(illegal)).hasMessageContaining("no spaces");
        assertThat(failureOf(beyond)).hasMessage("Topic '%s' has no partition 5: its last is 0.", topic);
        assertThat(admin.topics().list().join())
                .extracting(TopicAdmin.Topic::name)
                .doesNotContain(slip);

        assertThat(producer().createTopics(true).build().send(slip, "b")).succeedsWithin(Wait.LIMIT);
        assertThat(producer.send(slip, "c")).succeedsWithin(Wait.LIMIT);
        assertThatThrownBy(producer::close).isInstanceOf(SendException.class);
    }

    @Test
    void receiptHasTheLeadersTimeWhereTheTopicSaysSo() {
        cluster.topics()
                .create(Requests.withConfig(Requests.topic(topic, 1, 3), "message.timestamp.type", "LogAppendTime"));

        Receipt receipt = producer()
                .build()
                .send(OutgoingRecord.of(topic, "k", "v").withTimestamp(Instant.EPOCH))
                .join();

        assertThat(receipt.timestampMillis())
                .isPositive()
                .isEqualTo(readByKafka().get(0).timestamp());
    }

    private List<ConsumerRecord<String, String>> readByKafka() {
        return TextRecords.readToEnd(cluster, topic, new StringDeserializer());
    }
}
