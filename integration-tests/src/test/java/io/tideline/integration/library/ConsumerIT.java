package io.tideline.integration.library;

import static io.tideline.harness.process.Wait.waitFor;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tideline.client.CommittedOffset;
import io.tideline.client.Consumer;
import io.tideline.client.ConsumerBuilder;
import io.tideline.client.Deserializer;
import io.tideline.client.NoPositionException;
import io.tideline.client.OffsetReset;
import io.tideline.client.OutgoingRecord;
import io.tideline.client.Producer;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.TopicPartition;
import io.tideline.client.UnknownTopicException;
import io.tideline.client.UnreadableRecordException;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.FastTimers;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ConsumerIT extends WithLibrary {
    @Test
    void seeksByOffsetByTimeAndToEitherEnd() {
        createTopic(1);
        Instant start = Instant.now().minusSeconds(100);
        try (Producer<String, String> producer = producer().build()) {
            IntStream.range(0, 5)
                    .forEach(i -> producer.send(
                            OutgoingRecord.of(topic, "k", "v" + i).withTimestamp(start.plusSeconds(10L * i))));
        }
        Consumer<String, String> consumer = assigned(consumer());

        consumer.seek(partition(0), 3);
        assertThat(values(consumer, 2)).containsExactly("v3", "v4");
        consumer.seek(partition(0), start.plusSeconds(15));
        assertThat(values(consumer, 3)).containsExactly("v2", "v3", "v4");
        consumer.seekToBeginning(partition(0));
        assertThat(values(consumer, 5)).hasSize(5).startsWith("v0");

        consumer.seek(partition(0), Instant.now());
        assertThat(consumer.position(partition(0))).isEqualTo(5);
        consumer.seek(partition(0), 0);
        consumer.seekToEnd(partition(0));
        assertThat(consumer.position(partition(0))).isEqualTo(5);
    }

    @Test
    void withNothingCommittedThePolicySaysWhereToStart() {
        createTopic(1);
        write(0, "old");
        Consumer<String, String> latest = assigned(consumer().offsetReset(OffsetReset.LATEST));
        Consumer<String, String> strict = assigned(consumer().group(group).offsetReset(OffsetReset.FAIL));
        assertThat(latest.position(partition(0))).isEqualTo(1);
        write(0, "new");

        assertThat(values(assigned(consumer()), 2)).containsExactly("old", "new");
        assertThat(values(latest, 1)).containsExactly("new");
        assertThatThrownBy(() -> take(strict, 1))
                .isInstanceOf(NoPositionException.class)
                .hasMessageContaining("has no offset for it");
        strict.seek(partition(0), 1);
        assertThat(values(strict, 1)).containsExactly("new");
    }

    @Test
    void deletedOffsetIsAMatterForThePolicyToo() {
        createTopic(1);
        write(0, "a", "b", "c");
        assertThat(admin.partitions().deleteRecords(Map.of(partition(0), 2L)).join())
                .isEqualTo(Map.of(partition(0), 2L));
        Consumer<String, String> lenient = assigned(consumer());
        Consumer<String, String> strict = assigned(consumer().offsetReset(OffsetReset.FAIL));
        lenient.seek(partition(0), 0);
        strict.seek(partition(0), 0);

        assertThat(values(lenient, 1)).containsExactly("c");
        assertThatThrownBy(() -> take(strict, 1))
                .isInstanceOf(NoPositionException.class)
                .hasMessageContaining("offset 0 has been deleted");
    }

    @Test
    void amongManyIdlePartitionsNoRecordIsMissedThroughPausesAndSeeks() {
        createTopic(120);
        Consumer<String, String> consumer = consumer().build();
        consumer.assign(IntStream.range(0, 120).mapToObj(this::partition).toList());
        for (int index : List.of(0, 1, 2, 119, 119)) {
            write(index, "at " + index);
            assertThat(values(consumer, 1)).containsExactly("at " + index);
        }

        consumer.pause(List.of(partition(50)));
        write(50, "paused");
        write(51, "other");
        assertThat(values(consumer, 1)).containsExactly("other");
        consumer.resume(List.of(partition(50)));
        assertThat(values(consumer, 1)).containsExactly("paused");

        consumer.seek(partition(119), 0);
        assertThat(values(consumer, 2)).containsExactly("at 119", "at 119");
    }

    @Test
    void pausedPartitionGivesNothingAndKeepsItsPlaceAndItsLag() {
        createTopic(2);
        write(0, "a", "b", "c");
        Consumer<String, String> consumer = consumer().maxPollRecords(1).build();
        consumer.assign(List.of(partition(0), partition(1)));
        assertThat(values(consumer, 1)).containsExactly("a");

        consumer.pause(List.of(partition(0)));
        write(1, "other");

        assertThat(values(consumer, 1)).containsExactly("other");
        assertThat(consumer.paused()).containsExactly(partition(0));
        assertThat(consumer.lag()).isEqualTo(Map.of(partition(0), 2L, partition(1), 0L));
        consumer.resume(List.of(partition(0)));
        assertThat(values(consumer, 2)).containsExactly("b", "c");
    }

    @Test
    void recordThatCannotBeDeserializedIsReportedWithItsPositionAndCanBeSkipped() {
        createTopic(1);
        write(0, "1", "two", "3");
        Consumer<String, Integer> consumer = tideline.consumer(
                        Deserializer.string(), bytes -> Integer.parseInt(new String(bytes, UTF_8)))
                .build();
        consumer.assign(List.of(partition(0)));

        assertThat(take(consumer, 1)).extracting(ReceivedRecord::value).containsExactly(1);
        assertThatThrownBy(() -> take(consumer, 1))
                .hasMessageStartingWith("Cannot read the record at offset 1 of %s-0: its value", topic);
        UnreadableRecordException again =
                catchThrowableOfType(UnreadableRecordException.class, () -> take(consumer, 1));
        assertThat(again.raw().orElseThrow().value()).asString(UTF_8).isEqualTo("two");

        consumer.skip(again);
        assertThat(take(consumer, 1)).extracting(ReceivedRecord::value).containsExactly(3);
    }

    @Test
    void recordThatIsNotSkippedHoldsUpNoOtherPartition() {
        cluster.topics().create(Requests.topicOn(topic, 1));
        cluster.topics().create(Requests.topicOn(topic + "-other", 1));
        write(0, "x".repeat(2000));
        Consumer<String, Integer> consumer = tideline.consumer(
                        Deserializer.string(), bytes -> Integer.parseInt(new String(bytes, UTF_8)))
                .fetchBytes(1000)
                .build();
        consumer.assign(List.of(partition(0), new TopicPartition(topic + "-other", 0)));
        assertThatThrownBy(() -> take(consumer, 1)).isInstanceOf(UnreadableRecordException.class);

        Producer<String, String> producer = producer().build();
        for (String value : List.of("1", "2", "3")) {
            producer.send(topic + "-other", value).join();
            waitFor("the other partition")
                    .ignoreException(UnreadableRecordException.class)
                    .until(() -> !consumer.poll(Duration.ZERO).isEmpty());
        }
    }

    @Test
    void automaticCommitCoversOnlyWhatHasBeenPolledPast() {
        createTopic(1);
        write(0, "a", "b", "c", "d", "e");
        Consumer<String, String> consumer = subscribed(
                consumer().group(group).autoCommit(Duration.ofMillis(20)).maxPollRecords(1));
        assertThat(values(consumer, 3)).containsExactly("a", "b", "c");

        waitFor("an automatic commit").until(() -> Long.valueOf(2).equals(committed()));
        consumer.close();

        assertThat(committed()).isEqualTo(2);
        assertThat(values(subscribed(consumer().group(group)), 3)).containsExactly("c", "d", "e");
    }

    @Test
    void commitByHandIsNotUndoneByAnAutomaticOne() {
        createTopic(1);
        write(0, "a", "b", "c");
        Consumer<String, String> consumer = subscribed(consumer().group(group).maxPollRecords(1));
        take(consumer, 3);

        consumer.commit();
        consumer.close();

        assertThat(committed()).isEqualTo(3);
    }

    @Test
    void withManualCommitsNothingElseIsCommittedAndTheLastCallWins() {
        createTopic(1);
        write(0, "a", "b", "c");
        Consumer<String, String> consumer = assigned(consumer().group(group).manualCommit());
        take(consumer, 3);
        consumer.poll(Duration.ZERO);

        consumer.commit(Map.of(partition(0), 2L));
        consumer.commit(Map.of(partition(0), 1L));
        assertThat(failureOf(consumer.commit(Map.of(partition(1), 1L)))).hasMessageContaining("not assigned");
        consumer.poll(Duration.ZERO);
        consumer.close();

        assertThat(committed()).isEqualTo(1);
    }

    @Test
    void committedGivesTheMetadataOfTheCommitsBeforeIt() {
        createTopic(2);
        Consumer<String, String> consumer = assigned(consumer().group(group).manualCommit());
        Map<TopicPartition, CommittedOffset> noted = Map.of(partition(0), new CommittedOffset(7, "fichier n° 3"));
        assertThat(consumer.committed().join()).isEmpty();

        consumer.commit(Map.of(partition(0), 1L));
        consumer.commitWithMetadata(noted);

        assertThat(consumer.committed().join()).isEqualTo(noted);
        assertThat(consumer()
                        .group(group)
                        .build()
                        .committed(List.of(partition(0), partition(1)))
                        .join())
                .isEqualTo(noted);
        assertThat(failureOf(consumer.commitWithMetadata(Map.of(
                        partition(0), new CommittedOffset(8, "x".repeat(FastTimers.MAX_METADATA_BYTES + 1))))))
                .hasMessageContaining("offset.metadata.max.bytes");
    }

    @Test
    void closeFromAnotherThreadEndsThePollCommitsAndLeaves() {
        createTopic(1);
        write(0, "a", "b");
        Consumer<String, String> consumer =
                subscribed(consumer().group(group).sessionTimeout(Duration.ofMillis(FastTimers.MAX_SESSION_MS)));
        take(consumer, 2);
        Thread poller = new Thread(() -> consumer.poll(Duration.ofHours(1)));
        poller.start();
        waitFor("the poll").until(() -> poller.getState() == Thread.State.TIMED_WAITING);

        consumer.close();

        waitFor("the poll's end").until(() -> !poller.isAlive());
        assertThat(committed()).isEqualTo(2);
        assertThat(admin.groups().describe(group).join().members()).isEmpty();
    }

    @Test
    void unknownTopicIsReportedOnceNeverCreatedAndReadWhenItAppears() {
        Consumer<String, String> consumer = subscribed(consumer().group(group));

        assertThatThrownBy(() -> take(consumer, 1))
                .isInstanceOf(UnknownTopicException.class)
                .hasMessageStartingWith("There is no topic '%s'.", topic);
        createTopic(1);
        write(0, "a");

        assertThat(values(consumer, 1)).containsExactly("a");
    }

    @Test
    void patternFindsLaterTopicsAndPartitionsButNoInternalTopic() {
        createTopic(1);
        Consumer<String, String> consumer = connect(options -> options.metadataMaxAge(Duration.ofMillis(100)))
                .consumer(Deserializer.string(), Deserializer.string())
                .group(group)
                .build();
        consumer.subscribe(Pattern.compile("__.*|" + topic + "(-later)?"));
        awaitAssignment(consumer, partition(0));

        cluster.topics().create(Requests.topic(topic + "-later", 1, 3));
        awaitAssignment(consumer, partition(0), new TopicPartition(topic + "-later", 0));
        admin.topics().grow(topic, 2).join();
        awaitAssignment(consumer, partition(0), partition(1), new TopicPartition(topic + "-later", 0));
    }

    @Test
    void topicThatIsMadeAgainIsReadFromItsStart() {
        createTopic(1);
        write(0, "a", "b");
        Consumer<String, String> consumer = assigned(consumer());
        take(consumer, 2);

        cluster.topics().delete(topic);
        createTopic(1);
        write(0, "A", "B", "C");

        List<String> read = new ArrayList<>();
        waitFor("the new records").ignoreException(UnknownTopicException.class).until(() -> {
            consumer.poll(Duration.ofMillis(50)).forEach(record -> read.add(record.value()));
            return read.contains("C");
        });
        assertThat(read).containsExactly("A", "B", "C");
    }

    private Consumer<String, String> assigned(ConsumerBuilder<String, String> builder) {
        Consumer<String, String> consumer = builder.build();
        consumer.assign(List.of(partition(0)));
        return consumer;
    }

    private Consumer<String, String> subscribed(ConsumerBuilder<String, String> builder) {
        Consumer<String, String> consumer = builder.build();
        consumer.subscribe(topic);
        return consumer;
    }

    private Long committed() {
        return admin.groups().offsets(group).join().get(partition(0));
    }
}
