package io.tideline.client.program;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.client.Consumer;
import io.tideline.client.Deserializer;
import io.tideline.client.Header;
import io.tideline.client.OutgoingRecord;
import io.tideline.client.Producer;
import io.tideline.client.Receipt;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.Serializer;
import io.tideline.client.Tideline;
import io.tideline.client.TopicPartition;
import io.tideline.client.Transaction;
import io.tideline.client.TransactionalProducer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Uses nothing that 0.1.0 lacked, in the ways that a change most easily breaks: lambdas, references to methods that an
 * overload would make ambiguous, constructors of records, and implementations of the interfaces. It must compile as it is.
 */
public final class FirstReleaseProgram implements Function<String, List<String>> {
    /** Sends two records to partition 0 of topic {@code t}, and returns what it reads there. */
    @Override
    @SuppressWarnings("UnnecessaryMethodReference") // They stop compiling if the method gets an overload.
    public List<String> apply(String address) {
        Serializer<Integer> digits = number -> number.toString().getBytes(UTF_8);
        Deserializer<String> text = bytes -> new String(bytes, UTF_8);
        TopicPartition partition = new TopicPartition("t", 0);
        try (Tideline tideline = Tideline.connect(address)) {
            var producer =
                    tideline.producer(Serializer.string(), digits::serialize).build();
            TransactionalProducer<String, Integer> transactional = new Immediate(producer);
            java.util.function.Consumer<Transaction<String, Integer>> body = transaction -> transaction.send("t", 1);
            transactional.transact(body);
            transactional.transact(transaction ->
                    transaction.send(OutgoingRecord.of("t", "k", 2).withHeader(new Header("h", null))));
            producer.flush();

            var consumer =
                    tideline.consumer(bytes -> bytes.length, text::deserialize).build();
            consumer.assign(List.of(partition));
            consumer.seek(partition, 0);
            List<ReceivedRecord<Integer, String>> records = new ArrayList<>();
            records.add(new ReceivedRecord<>(partition, -1, 0, null, "made up", List.of()));
            while (records.size() < 3) {
                records.addAll(consumer.poll(Duration.ofSeconds(1)));
            }
            records.sort(Comparator.comparing(ReceivedRecord::headers, Comparator.comparing(List::size)));
            return records.stream().map(ReceivedRecord::value).toList();
        }
    }

    private record Immediate(Producer<String, Integer> producer) implements TransactionalProducer<String, Integer> {
        @Override
        public void transact(java.util.function.Consumer<Transaction<String, Integer>> body) {
            body.accept(record ->
                    producer.send(record).thenApply(sent -> new Receipt(sent.topicPartition(), sent.offset(), 0)));
        }

        @Override
        public <K, V> int process(
                Consumer<K, V> consumer,
                Duration timeout,
                BiConsumer<ReceivedRecord<K, V>, Transaction<String, Integer>> step) {
            List<ReceivedRecord<K, V>> records = consumer.poll(timeout);
            transact(transaction -> records.forEach(record -> step.accept(record, transaction)));
            return records.size();
        }

        @Override
        public void close() {}
    }
}
