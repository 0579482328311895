package io.tideline.harness.fault;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.client.Consumer;
import io.tideline.client.Deserializer;
import io.tideline.client.OutgoingRecord;
import io.tideline.client.Serializer;
import io.tideline.client.Tideline;
import io.tideline.client.TopicPartition;
import io.tideline.client.TransactionException;
import io.tideline.client.TransactionalProducer;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.history.BackgroundLoop;
import io.tideline.harness.process.Wait;
import io.tideline.harness.wire.Requests;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Transfers between accounts, one to a partition, by our transactional producer and by Kafka's. Each is a debit and a
 * credit, so the balances sum to zero. Every fourth is aborted after its debit.
 */
final class TransferWorkload implements Workload {
    private static final int ACCOUNTS = 3;
    private static final Duration PACE = Duration.ofMillis(30);
    /** Shorter than the longer outages, so that some transactions time out. */
    private static final Duration TIMEOUT = Duration.ofSeconds(4);

    private enum Fate {
        ABORTED,
        UNKNOWN,
        COMMITTED
    }

    private record Transfer(int number) {
        int from() {
            return number % ACCOUNTS;
        }

        int to() {
            return (number + 1) % ACCOUNTS;
        }

        boolean isCalledOff() {
            return number % 4 == 0;
        }

        String key() {
            return Integer.toString(number);
        }
    }

    private final Cluster cluster;
    private final String topic;
    private final Tideline tideline;
    private final TransactionalProducer<String, String> ours;
    private final Consumer<String, String> auditor;
    private final AtomicInteger numbers = new AtomicInteger();
    private final Map<Integer, Fate> fates = new ConcurrentHashMap<>();
    private final AtomicInteger lastOfOurs = new AtomicInteger();
    private final AtomicInteger lastOfKafkas = new AtomicInteger();
    /** What the auditor has read of each transfer. */
    private final Map<Integer, List<Long>> entries = new HashMap<>();

    private final List<BackgroundLoop> tellers;
    private @Nullable Producer<String, String> kafkas;

    TransferWorkload(Cluster cluster, String topic) {
        this.cluster = cluster;
        this.topic = topic;
        cluster.topics().create(Requests.topic(topic, ACCOUNTS, 3));
        tideline = Tideline.builder(cluster.bootstrapServers())
                .connectTimeout(Wait.LIMIT)
                .connect();
        ours = tideline.producer(Serializer.string(), Serializer.string())
                .deliveryTimeout(TIMEOUT)
                .buildTransactional(topic + "-ours", TIMEOUT);
        auditor =
                tideline.consumer(Deserializer.string(), Deserializer.string()).build();
        auditor.assign(IntStream.range(0, ACCOUNTS)
                .mapToObj(account -> new TopicPartition(topic, account))
                .toList());
        tellers = List.of(
                new BackgroundLoop("our-teller", PACE, this::transferByOurs),
                new BackgroundLoop("kafkas-teller", PACE, this::transferByKafkas, this::closeKafkas));
        // The first transaction creates the coordinators' topic, which is to have all three replicas.
        audit();
    }

    @Override
    public String topic() {
        return topic;
    }

    @Override
    public void audit() {
        int mark = numbers.get();
        await("both tellers to commit", () -> Math.min(lastOfOurs.get(), lastOfKafkas.get()) > mark);
        List<Integer> due = having(Fate.COMMITTED);
        await("every committed transfer to show in both accounts", () -> {
            read();
            return due.stream()
                    .allMatch(number -> entries.getOrDefault(number, List.of()).size() == 2);
        });
    }

    @Override
    public String finish() {
        audit();
        tellers.forEach(BackgroundLoop::close);
        await(
                "no transaction to be left open",
                () -> tideline.admin().transactions().list().join().stream()
                        .filter(one -> one.id().startsWith(topic))
                        .allMatch(one ->
                                one.state().equals("Empty") || one.state().startsWith("Complete")));
        // One that hangs in a partition would keep the reader from this.
        Transfer last = next();
        closeTheBooks(last);
        await("the last transfer to show", () -> {
            read();
            return entries.getOrDefault(last.number(), List.of()).size() == ACCOUNTS;
        });
        long sum = entries.values().stream()
                .flatMap(List::stream)
                .mapToLong(Long::longValue)
                .sum();
        require(sum == 0, "the balances sum to " + sum);
        require(entries.keySet().containsAll(having(Fate.COMMITTED)), "a committed transfer is missing");
        entries.forEach((number, amounts) -> require(
                number == last.number() || (amounts.size() == 2 && fates.get(number) != Fate.ABORTED),
                "transfer %d, which is %s, shows as %s".formatted(number, fates.get(number), amounts)));
        close();
        cluster.topics().delete(topic);
        return "%d transfers committed, %d aborted, %d of unknown fate"
                .formatted(
                        having(Fate.COMMITTED).size(),
                        having(Fate.ABORTED).size(),
                        having(Fate.UNKNOWN).size());
    }

    @Override
    public void close() {
        try (tideline) {
            tellers.forEach(BackgroundLoop::stop);
            tellers.forEach(BackgroundLoop::close);
        }
    }

    private Transfer next() {
        Transfer transfer = new Transfer(numbers.incrementAndGet());
        fates.put(transfer.number(), Fate.ABORTED);
        return transfer;
    }

    /** Nothing changes hands, and every account says so. */
    private void closeTheBooks(Transfer transfer) {
        fates.put(transfer.number(), Fate.COMMITTED);
        ours.transact(transaction ->
                IntStream.range(0, ACCOUNTS).forEach(account -> transaction.send(entry(transfer, account, 0))));
    }

    private void transferByOurs() {
        Transfer transfer = next();
        try {
            ours.transact(transaction -> {
                CompletableFuture<?> debit = transaction.send(entry(transfer, transfer.from(), -transfer.number()));
                if (transfer.isCalledOff()) {
                    debit.handle((receipt, failure) -> transfer).join();
                    throw new CancellationException();
                }
                transaction.send(entry(transfer, transfer.to(), transfer.number()));
                fates.put(transfer.number(), Fate.UNKNOWN);
            });
            fates.put(transfer.number(), Fate.COMMITTED);
            lastOfOurs.set(transfer.number());
        } catch (CancellationException calledOff) {
            fates.put(transfer.number(), Fate.ABORTED);
        } catch (TransactionException e) {
            if (e.isFenced()) {
                throw e;
            }
            fates.put(
                    transfer.number(),
                    e.outcome() == TransactionException.Outcome.ABORTED ? Fate.ABORTED : Fate.UNKNOWN);
        }
    }

    /** After any failure a new producer takes over the id, as it would in an application that restarts. */
    @SuppressWarnings("FutureReturnValueIgnored") // The commit fails if a record has.
    private void transferByKafkas() {
        Transfer transfer = next();
        try {
            if (kafkas == null) {
                kafkas = new KafkaProducer<>(
                        Map.of(
                                ProducerConfig.BOOTSTRAP_SERVERS_CONFIG,
                                cluster.bootstrapServers(),
                                ProducerConfig.TRANSACTIONAL_ID_CONFIG,
                                topic + "-kafkas",
                                ProducerConfig.TRANSACTION_TIMEOUT_CONFIG,
                                (int) TIMEOUT.toMillis(),
                                ProducerConfig.MAX_BLOCK_MS_CONFIG,
                                TIMEOUT.toMillis(),
                                ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG,
                                (int) TIMEOUT.toMillis(),
                                ProducerConfig.REQUEST_TIMEOUT_MS_CONFIG,
                                1000),
                        new StringSerializer(),
                        new StringSerializer());
                kafkas.initTransactions();
            }
            kafkas.beginTransaction();
            kafkas.send(
                    new ProducerRecord<>(topic, transfer.from(), transfer.key(), Long.toString(-transfer.number())));
            if (transfer.isCalledOff()) {
                kafkas.flush();
                kafkas.abortTransaction();
                return;
            }
            kafkas.send(new ProducerRecord<>(topic, transfer.to(), transfer.key(), transfer.key()));
            fates.put(transfer.number(), Fate.UNKNOWN);
            kafkas.commitTransaction();
            fates.put(transfer.number(), Fate.COMMITTED);
            lastOfKafkas.set(transfer.number());
        } catch (KafkaException failed) {
            closeKafkas();
        }
    }

    private void closeKafkas() {
        if (kafkas != null) {
            kafkas.close(Duration.ZERO);
            kafkas = null;
        }
    }

    private OutgoingRecord<String, String> entry(Transfer transfer, int account, long amount) {
        return OutgoingRecord.of(topic, transfer.key(), Long.toString(amount)).withPartition(account);
    }

    private void read() {
        auditor.poll(Duration.ofMillis(20)).forEach(record -> {
            int number = Integer.parseInt(Objects.requireNonNull(record.key()));
            require(fates.get(number) != Fate.ABORTED, "transfer %d shows, though it was aborted".formatted(number));
            entries.computeIfAbsent(number, any -> new ArrayList<>())
                    .add(Long.parseLong(Objects.requireNonNull(record.value())));
        });
    }

    private List<Integer> having(Fate fate) {
        return fates.keySet().stream()
                .filter(number -> fates.get(number) == fate)
                .toList();
    }

    private void await(String what, Callable<Boolean> condition) {
        waitFor(what)
                .failFast(() -> tellers.forEach(BackgroundLoop::requireNoFailure))
                .until(condition);
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new AssertionError("In " + topic + ", " + otherwise);
        }
    }
}
