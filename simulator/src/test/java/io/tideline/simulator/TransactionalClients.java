package io.tideline.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.runtime.TransactionalWriter;
import io.tideline.coordinator.transaction.ProducerIdAndEpoch;
import io.tideline.coordinator.transaction.TransactionCoordinator;
import io.tideline.coordinator.transaction.TransactionPartitions;
import io.tideline.coordinator.transaction.TransactionResult;
import io.tideline.coordinator.transaction.TransactionVerifier;
import io.tideline.log.segment.Records;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import io.tideline.protocol.message.OffsetFetchRequest.OffsetFetchRequestTopics;
import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.record.RecordBatch;
import io.tideline.protocol.record.RecordBatchBuilder;
import io.tideline.protocol.wire.Message;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Two transactional producers, one with an epoch for each transaction and one without. A transfer is a debit in one
 * partition, a credit in another, and its number as a group's offset. They abort, restart and pause at random, and any
 * of their requests may arrive again much later. A consumer reads both partitions with {@code read_committed}.
 */
final class TransactionalClients {
    private static final String GROUP = "transfers";
    private static final int TIMEOUT_MILLIS = 3_000;
    private static final int REQUEST_TIMEOUT_MILLIS = 1_000;

    private static final long FIRST_OFFSET = GroupOffsetClient.FIRST_OFFSET;
    /** From the next version on, a Produce adds its partition to the transaction. */
    private static final int OLD_PRODUCE_VERSION = 11;

    private enum Intent {
        NONE,
        ASKED,
        CONFIRMED
    }

    private final World world;
    private final Topic ledger;
    private final List<PartitionId> accounts;
    private final PartitionId coordinatorPartition;
    private final PartitionId offsets;

    /** Whether each transfer was to commit, by producer and number. */
    private final Map<String, Intent> intents = new LinkedHashMap<>();

    /** For each account, the offset at which the consumer has read each transfer. */
    private final List<Map<String, Long>> consumed = List.of(new HashMap<>(), new HashMap<>());

    private boolean stopped;

    TransactionalClients(World world, Topic ledger, Topic transactionTopic, Topic offsetsTopic, Fetcher consumer) {
        this.world = world;
        this.ledger = ledger;
        this.accounts = List.of(new PartitionId(ledger.id(), 0), new PartitionId(ledger.id(), 1));
        this.coordinatorPartition = new PartitionId(transactionTopic.id(), 0);
        this.offsets = InternalTopic.partitionOf(GROUP, offsetsTopic);
        new Producer(0).start(ProducerIdAndEpoch.NONE);
        new Producer(1).start(ProducerIdAndEpoch.NONE);
        for (PartitionId account : accounts) {
            consumer.assign(
                    new FetchPosition(world, ledger, account.index(), record -> onConsumed(account, record), () -> {}));
        }
    }

    /** All that they write to, except the partition of the offsets topic. */
    List<PartitionId> partitions() {
        return List.of(accounts.get(0), accounts.get(1), coordinatorPartition);
    }

    long commits() {
        return intents.values().stream().filter(Intent.CONFIRMED::equals).count();
    }

    /** Open transactions are left to time out. */
    void stop() {
        stopped = true;
    }

    /** Whether no replica has a transaction open. */
    boolean areSettled() {
        return world.hosts.stream()
                .filter(host -> host.process != null)
                .flatMap(host -> Stream.of(accounts.get(0), accounts.get(1), offsets)
                        .flatMap(id -> host.process.store.log(id).stream()))
                .allMatch(log -> log.state().lastStableOffset() == log.state().endOffset());
    }

    void check(ClusterInspector inspector) {
        List<List<String>> copies = accounts.stream()
                .flatMap(id -> inspector.committedValues(id).stream())
                .map(copy -> copy.stream().sorted().toList())
                .toList();
        List<String> shown = copies.get(0);
        assertThat(copies).as("the transfers in each replica of each account").containsOnly(shown);
        assertThat(shown)
                .doesNotHaveDuplicates()
                .allMatch(transfer -> intents.get(transfer) != Intent.NONE, "was asked to commit");
        assertThat(intents.keySet())
                .filteredOn(transfer -> intents.get(transfer) == Intent.CONFIRMED)
                .allMatch(shown::contains, "shows");
        consumed.forEach(read -> assertThat(read.keySet())
                .as("the transfers that the consumer has read")
                .hasSameElementsAs(shown));
        List<Long> expected = IntStream.range(0, 2)
                .mapToObj(producer -> shown.stream()
                        .filter(transfer -> transfer.startsWith(producer + ":"))
                        .mapToLong(transfer -> FIRST_OFFSET + Long.parseLong(transfer.substring(2)))
                        .max()
                        .orElse(-1))
                .toList();
        List<Long> found = new ArrayList<>();
        world.clock.runUntil(
                () -> {
                    world.anyLeader(offsets)
                            .ifPresent(process -> process.groups.with(
                                    GROUP,
                                    coordinator -> coordinator
                                            .fetch(
                                                    GROUP,
                                                    List.of(new OffsetFetchRequestTopics(
                                                            ledger.name(), Message.NO_UUID, List.of(0, 1))),
                                                    true)
                                            .get(0)
                                            .partitions()
                                            .forEach(one -> found.add(one.committedOffset())),
                                    error -> {}));
                    return !found.isEmpty();
                },
                20_000);
        assertThat(found).as("the offsets of the last transfers that show").isEqualTo(expected);
    }

    static List<String> committedIn(Records records) {
        return RecordBatch.split(records.bytes()).stream()
                .filter(batch -> !batch.isControl() && !records.isAborted(batch))
                .flatMap(batch -> batch.records().stream())
                .map(record -> new String(record.key(), UTF_8))
                .toList();
    }

    private void onConsumed(PartitionId account, BatchRecord record) {
        if (world.invariants.mayHaveLostRecords(account) || world.invariants.mayHaveLostRecords(coordinatorPartition)) {
            return;
        }
        String transfer = new String(record.key(), UTF_8);
        if (intents.get(transfer) == Intent.NONE) {
            throw new AssertionError(
                    "Transfer %s shows in %s, and was never asked to commit".formatted(transfer, account));
        }
        Long earlier = consumed.get(account.index()).put(transfer, record.offset());
        if (earlier != null && earlier != record.offset()) {
            throw new AssertionError("Transfer %s shows twice in %s".formatted(transfer, account));
        }
    }

    private final class Producer {
        private final int index;
        private final String id;
        private final boolean movesEpoch;
        private final int[] sequences = new int[2];
        private ProducerIdAndEpoch identity;
        private int number;

        Producer(int index) {
            this.index = index;
            this.id = "producer-" + index;
            this.movesEpoch = index == 0;
        }

        void start(ProducerIdAndEpoch had) {
            coordinate((coordinator, reply) -> coordinator.start(id, had, TIMEOUT_MILLIS, reply), outcome -> {
                if (outcome.error() == ErrorCode.NONE) {
                    next(outcome.holder());
                } else {
                    restart();
                }
            });
        }

        private void restart() {
            world.clock.afterMillis(
                    100, () -> start(identity != null && world.chance(50) ? identity : ProducerIdAndEpoch.NONE));
        }

        private void next(ProducerIdAndEpoch granted) {
            if (!granted.equals(identity)) {
                Arrays.fill(sequences, 0);
            }
            identity = granted;
            world.clock.afterMillis(world.random.nextInt(400), this::transfer);
        }

        private void transfer() {
            int mine = ++number;
            String transfer = index + ":" + mine;
            ProducerIdAndEpoch sender = identity;
            intents.put(transfer, Intent.NONE);
            Runnable writes = () -> write(
                    0,
                    transfer,
                    sender,
                    () -> write(
                            1,
                            transfer,
                            sender,
                            () -> commitOffset(
                                    mine,
                                    sender,
                                    () -> world.clock.afterMillis(
                                            world.turbulent && world.chance(3) ? 2 * TIMEOUT_MILLIS : 0,
                                            () -> end(transfer, sender)))));
            if (movesEpoch) {
                writes.run();
            } else {
                TransactionPartitions scope = new TransactionPartitions(
                        new LinkedHashSet<>(List.of(accounts.get(0), accounts.get(1), offsets)),
                        world.raft.image().version());
                coordinate(
                        (coordinator, reply) -> coordinator.include(id, sender, scope, true, reply), orRestart(writes));
            }
        }

        private void write(int account, String transfer, ProducerIdAndEpoch sender, Runnable then) {
            int sequence = sequences[account]++;
            int version = movesEpoch ? Apis.PRODUCE.maxVersion() : OLD_PRODUCE_VERSION;
            send(
                    accounts.get(account),
                    (process, reply) -> {
                        RecordBatch batch = new RecordBatchBuilder()
                                .producer(sender.id(), sender.epoch(), sequence)
                                .add(world.wallMillis(), transfer.getBytes(UTF_8), new byte[300])
                                .build();
                        batch.stampTransactional();
                        process.handlers.produce(
                                ledger,
                                account,
                                batch,
                                id,
                                version,
                                response -> reply.accept(TransactionResult.of(ErrorCode.of(response.errorCode()))));
                    },
                    orRestart(then));
        }

        private void commitOffset(int transfer, ProducerIdAndEpoch sender, Runnable then) {
            OffsetCommitRequest request = OffsetCommitRequest.builder()
                    .groupId(GROUP)
                    .generationIdOrMemberEpoch(-1)
                    .topics(List.of(new OffsetCommitRequestTopic(
                            ledger.name(),
                            Message.NO_UUID,
                            List.of(new OffsetCommitRequestPartition(index, FIRST_OFFSET + transfer, -1, "")))))
                    .build();
            sendVerified(
                    sender,
                    (process, reply) -> {
                        // Offsets have no sequence, so within one epoch nothing could tell a late copy from a new
                        // commit.
                        if (movesEpoch || transfer == number) {
                            process.groups.with(
                                    GROUP,
                                    coordinator -> coordinator.commit(
                                            request,
                                            new TransactionalWriter(sender.id(), sender.epoch()),
                                            response -> reply.accept(ErrorCode.of(response.topics()
                                                    .get(0)
                                                    .partitions()
                                                    .get(0)
                                                    .errorCode()))),
                                    reply);
                        }
                    },
                    then);
        }

        private void end(String transfer, ProducerIdAndEpoch sender) {
            boolean commits = world.chance(75);
            int mine = number;
            intents.put(transfer, commits ? Intent.ASKED : Intent.NONE);
            coordinate(
                    (coordinator, reply) -> {
                        // Within one epoch, nothing could tell a late EndTxn from that of the next transaction.
                        if (movesEpoch || mine == number) {
                            coordinator.end(id, sender, commits, movesEpoch, reply);
                        }
                    },
                    outcome -> {
                        if (outcome.error() != ErrorCode.NONE) {
                            restart();
                            return;
                        }
                        intents.put(transfer, commits ? Intent.CONFIRMED : Intent.NONE);
                        next(outcome.holder());
                    });
        }

        /** Sends a write to the offsets topic, which the transaction's coordinator has to let in. */
        private void sendVerified(
                ProducerIdAndEpoch sender, BiConsumer<NodeProcess, Consumer<ErrorCode>> write, Runnable then) {
            TransactionVerifier.Writer writer = new TransactionVerifier.Writer(id, sender, movesEpoch);
            sendToLoop(
                    offsets,
                    (process, reply) -> process.store.whenRoom(() -> process.transactions
                            .verifier()
                            .verify(writer, List.of(offsets), verdicts -> {
                                ErrorCode verdict = verdicts.apply(offsets);
                                if (verdict == ErrorCode.NONE) {
                                    write.accept(process, error -> reply.accept(TransactionResult.of(error)));
                                } else {
                                    reply.accept(TransactionResult.of(verdict));
                                }
                            })),
                    orRestart(then));
        }

        private void coordinate(
                BiConsumer<TransactionCoordinator, Consumer<TransactionResult>> action,
                Consumer<TransactionResult> then) {
            sendToLoop(
                    coordinatorPartition,
                    (process, reply) -> process.transactions.with(
                            id,
                            coordinator -> action.accept(coordinator, reply),
                            error -> reply.accept(TransactionResult.of(error))),
                    then);
        }

        private Consumer<TransactionResult> orRestart(Runnable then) {
            return outcome -> {
                if (outcome.error() == ErrorCode.NONE && !(world.turbulent && world.chance(2))) {
                    then.run();
                } else {
                    restart();
                }
            };
        }
    }

    /** As {@link #send}, for a request that goes straight to a coordinator on the node's loop. */
    private void sendToLoop(
            PartitionId partition,
            BiConsumer<NodeProcess, Consumer<TransactionResult>> request,
            Consumer<TransactionResult> then) {
        send(
                partition,
                (process, reply) -> process.loop.execute(
                        () -> request.accept(process, outcome -> world.reply(() -> reply.accept(outcome)))),
                then);
    }

    /** Tries until an answer comes that trying again would not change. */
    private void send(
            PartitionId partition,
            BiConsumer<NodeProcess, Consumer<TransactionResult>> request,
            Consumer<TransactionResult> then) {
        new Attempts(partition, request, then).tryAgain();
    }

    private final class Attempts {
        private static final Set<ErrorCode> FINAL = Set.of(
                ErrorCode.NONE,
                ErrorCode.PRODUCER_FENCED,
                ErrorCode.INVALID_PRODUCER_EPOCH,
                ErrorCode.INVALID_TXN_STATE,
                ErrorCode.TRANSACTION_ABORTABLE,
                ErrorCode.INVALID_PRODUCER_ID_MAPPING,
                ErrorCode.OUT_OF_ORDER_SEQUENCE_NUMBER,
                ErrorCode.UNKNOWN_SERVER_ERROR);

        private final PartitionId partition;
        private final BiConsumer<NodeProcess, Consumer<TransactionResult>> request;
        private final Consumer<TransactionResult> then;
        private boolean answered;

        Attempts(
                PartitionId partition,
                BiConsumer<NodeProcess, Consumer<TransactionResult>> request,
                Consumer<TransactionResult> then) {
            this.partition = partition;
            this.request = request;
            this.then = then;
        }

        void tryAgain() {
            if (answered || stopped) {
                return;
            }
            deliver();
            if (world.turbulent && world.chance(10)) {
                world.clock.afterMillis(world.random.nextInt(2_000), this::deliver);
            }
            world.clock.afterMillis(REQUEST_TIMEOUT_MILLIS, this::tryAgain);
        }

        private void deliver() {
            world.anyLeader(partition)
                    .ifPresent(process -> request.accept(process, outcome -> {
                        if (!answered && FINAL.contains(outcome.error())) {
                            answered = true;
                            then.accept(outcome);
                        }
                    }));
        }
    }
}
