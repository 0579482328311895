package io.tideline.integration.library;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tideline.client.Acks;
import io.tideline.client.CommittedOffset;
import io.tideline.client.Consumer;
import io.tideline.client.ConsumerBuilder;
import io.tideline.client.Deserializer;
import io.tideline.client.Isolation;
import io.tideline.client.OutgoingRecord;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.RecordTracer;
import io.tideline.client.Serializer;
import io.tideline.client.Transaction;
import io.tideline.client.TransactionException;
import io.tideline.client.TransactionalProducer;
import io.tideline.harness.process.Wait;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.Commands;
import io.tideline.integration.fixture.Names;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class TransactionIT extends WithLibrary {
    private final String id = Names.fresh("transactional");

    @Test
    void bodyThatReturnsCommitsAndOneThatThrowsAborts() {
        createTopic(1);
        TransactionalProducer<String, String> producer = producer().buildTransactional(id);
        RuntimeException own = new IllegalStateException("changed my mind");

        producer.transact(transaction -> transaction.send(topic, "a"));
        assertThatThrownBy(() -> producer.transact(transaction -> {
                    transaction.send(topic, "aborted").join();
                    throw own;
                }))
                .isSameAs(own);
        producer.transact(transaction -> {});
        producer.transact(transaction -> transaction.send(topic, "b"));

        assertThat(values(reader(consumer()), 2)).containsExactly("a", "b");
        assertThat(values(reader(consumer().isolation(Isolation.UNCOMMITTED)), 3))
                .containsExactly("a", "aborted", "b");
        Commands commands = new Commands(cluster.bootstrapServers());
        assertThat(commands.run("consume " + topic + " --from-beginning --until-end")
                        .lines())
                .containsExactly("a", "b");
        assertThat(commands.run("consume " + topic + " --from-beginning --until-end --isolation uncommitted")
                        .lines())
                .containsExactly("a", "aborted", "b");
    }

    @Test
    void recordThatFailsAbortsTheRestThoughNobodyLooksAtIt() {
        cluster.topics().create(Requests.withConfig(Requests.topic(topic, 1, 3), "max.message.bytes", "1000"));
        TransactionalProducer<String, String> producer = producer().buildTransactional(id);

        TransactionException failure = catchThrowableOfType(
                TransactionException.class,
                () -> producer.transact(transaction -> {
                    transaction.send(topic, "small").join();
                    transaction.send(topic, "x".repeat(2000));
                }));
        producer.transact(transaction -> transaction.send(topic, "next"));

        assertThat(failure.outcome()).isEqualTo(TransactionException.Outcome.ABORTED);
        assertThat(failure.isFenced()).isFalse();
        assertThat(values(reader(consumer()), 1)).containsExactly("next");
    }

    @Test
    void successorFencesAProducerInMidTransaction() {
        createTopic(1);
        TransactionalProducer<String, String> old = producer().buildTransactional(id);
        TransactionalProducer<String, String> successor = producer().buildTransactional(id);

        TransactionException failure = catchThrowableOfType(
                TransactionException.class,
                () -> old.transact(transaction -> {
                    transaction.send(topic, "zombie").join();
                    successor.transact(next -> next.send(topic, "new"));
                }));

        assertThat(failure.isFenced()).isTrue();
        assertThat(catchThrowableOfType(
                                TransactionException.class, () -> old.transact(again -> again.send(topic, "zombie")))
                        .isFenced())
                .isTrue();
        successor.transact(next -> next.send(topic, "newer"));
        assertThat(values(reader(consumer()), 2)).containsExactly("new", "newer");
    }

    @Test
    void processingThatFailsIsRepeatedAndEachResultShowsOnce() {
        createTopic(2);
        write(0, "a", "b", "c");
        TransactionalProducer<String, String> producer = producer().buildTransactional(id);
        Consumer<String, String> source = consumer().group(group).manualCommit().build();
        source.assign(List.of(partition(0)));
        AtomicBoolean failed = new AtomicBoolean();
        AtomicInteger processed = new AtomicInteger();

        waitFor("all to be processed")
                .ignoreException(ArithmeticException.class)
                .until(() ->
                        processed.addAndGet(producer.process(source, Duration.ofMillis(50), (record, transaction) -> {
                                    transaction
                                            .send(OutgoingRecord.<String, String>of(topic, null, record.value() + "!")
                                                    .withPartition(1))
                                            .join();
                                    if (record.value().equals("b") && !failed.getAndSet(true)) {
                                        throw new ArithmeticException();
                                    }
                                }))
                                == 3);

        Consumer<String, String> results = consumer().build();
        results.assign(List.of(partition(1)));
        assertThat(failed).isTrue();
        assertThat(values(results, 3)).containsExactly("a!", "b!", "c!");
        assertThat(admin.groups().offsets(group).join()).isEqualTo(Map.of(partition(0), 3L));
    }

    @Test
    void memberOfAGroupCommitsInTransactionsAndItsSuccessorResumes() {
        createTopic(1);
        TransactionalProducer<String, String> producer = producer().buildTransactional(id);
        List<String> seen = new ArrayList<>();

        for (String value : List.of("first", "second")) {
            write(0, value);
            try (Consumer<String, String> source =
                    consumer().group(group).manualCommit().build()) {
                source.subscribe(topic);
                waitFor(value)
                        .until(() -> producer.process(
                                        source,
                                        Duration.ofMillis(50),
                                        (record, transaction) -> seen.add(record.value()))
                                > 0);
            }
        }

        assertThat(seen).containsExactly("first", "second");
    }

    @Test
    void checkedExceptionAbortsToo() {
        createTopic(1);
        TransactionalProducer<String, String> producer = producer().buildTransactional(id);

        assertThatThrownBy(() -> producer.transact(transaction -> {
                    transaction.send(topic, "aborted").join();
                    sneak(new IOException());
                }))
                .isInstanceOf(IOException.class);
        producer.transact(transaction -> transaction.send(topic, "next"));

        assertThat(values(reader(consumer()), 1)).containsExactly("next");
    }

    @Test
    void checkedBodyMixesRecordTypesWhichCommitOrAbortTogether() {
        createTopic(1);
        TransactionalProducer<String, String> producer = producer().buildTransactional(id);
        IOException own = new IOException("no such file");
        List<Transaction<String, Integer>> kept = new ArrayList<>();

        for (boolean fails : List.of(true, false)) {
            try {
                producer.transactChecked(transaction -> {
                    transaction.send(topic, "text");
                    Transaction<String, Integer> numbers = transaction.using(Serializer.string(), Serializer.int32());
                    kept.add(numbers);
                    numbers.send(topic, fails ? 0x6c6f7374 : 0x6b657074).join();
                    if (fails) {
                        throw own;
                    }
                });
                assertThat(fails).isFalse();
            } catch (IOException e) {
                assertThat(e).isSameAs(own);
            }
        }

        assertThat(values(reader(consumer()), 2)).containsExactly("text", "kept");
        assertThatThrownBy(() -> kept.get(1).send(topic, 1)).hasMessageContaining("is over");
    }

    @Test
    void batchThatFailsIsReadAgainAndEachStepIsTraced() {
        createTopic(2);
        write(0, "a", "b", "c");
        List<String> traced = new ArrayList<>();
        Consumer<String, String> source = connect(options -> options.tracer(new RecordTracer() {
                    @Override
                    public ProcessSpan startProcess(ReceivedRecord<?, ?> record, String ofGroup) {
                        return failure -> traced.add(record.value() + " in " + ofGroup + ": " + failure.getMessage());
                    }
                }))
                .consumer(Deserializer.string(), Deserializer.string())
                .group(group)
                .manualCommit()
                .build();
        source.assign(List.of(partition(0)));
        TransactionalProducer<String, String> producer = producer().buildTransactional(id);

        assertThatThrownBy(() -> producer.processChecked(source, Wait.LIMIT, (record, transaction) -> {
                    throw new IOException("not yet");
                }))
                .isInstanceOf(IOException.class);
        int count = producer.processBatch(
                source,
                Wait.LIMIT,
                (records, transaction) -> transaction.send(OutgoingRecord.<String, String>of(
                                topic,
                                null,
                                records.stream()
                                        .map(ReceivedRecord::value)
                                        .toList()
                                        .toString())
                        .withPartition(1)));

        Consumer<String, String> results = consumer().build();
        results.assign(List.of(partition(1)));
        assertThat(values(results, 1)).containsExactly("[a, b, c]");
        assertThat(count).isEqualTo(3);
        assertThat(source.committed().join()).isEqualTo(Map.of(partition(0), new CommittedOffset(3, "")));
        assertThat(traced).containsExactly("a in " + group + ": not yet");
    }

    @Test
    void misuseIsRefused() {
        createTopic(1);
        TransactionalProducer<String, String> producer = producer().buildTransactional(id);
        List<Transaction<String, String>> kept = new ArrayList<>();
        producer.transact(kept::add);

        assertThatThrownBy(() -> kept.get(0).send(topic, "late")).hasMessageContaining("is over");
        assertThatThrownBy(() -> producer.transact(outer -> producer.transact(inner -> {})))
                .hasMessageContaining("begin another");
        assertThatThrownBy(() ->
                        producer.process(consumer().group(group).build(), Duration.ZERO, (record, transaction) -> {}))
                .hasMessageContaining("manualCommit()");
        assertThatThrownBy(() -> producer().acks(Acks.LEADER).buildTransactional(id))
                .isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() ->
                        producer().buildTransactional(id, Duration.ofDays(1)).transact(transaction -> {}))
                .hasMessageContaining("transaction.max.timeout.ms");
    }

    @Test
    void commandsShowAnOpenTransaction() {
        createTopic(1);
        Commands commands = new Commands(cluster.bootstrapServers());

        producer().buildTransactional(id).transact(transaction -> {
            transaction.send(topic, "open").join();

            assertThat(commands.run("transaction list --open").lines())
                    .anyMatch(line -> line.matches(id + " +Ongoing .*"));
            assertThat(commands.json("transaction describe " + id)
                            .at("/partitions/0/topic")
                            .asText())
                    .isEqualTo(topic);
            assertThat(commands.run("consume " + topic + " --from-beginning --until-end")
                            .lines())
                    .isEmpty();
        });

        assertThat(commands.expect(5, "transaction describe " + id + "x").err()).contains("Did you mean '" + id + "'?");
    }

    /** As Kotlin would. */
    @SuppressWarnings("unchecked")
    private static <E extends Throwable> void sneak(Throwable checked) throws E {
        throw (E) checked;
    }

    private Consumer<String, String> reader(ConsumerBuilder<String, String> builder) {
        Consumer<String, String> consumer = builder.build();
        consumer.assign(List.of(partition(0)));
        return consumer;
    }
}
