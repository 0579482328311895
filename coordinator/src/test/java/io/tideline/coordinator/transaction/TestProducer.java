package io.tideline.coordinator.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.coordinator.group.CoordinatorNode;
import io.tideline.coordinator.runtime.TransactionalWriter;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.OffsetCommitRequest;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestPartition;
import io.tideline.protocol.message.OffsetCommitRequest.OffsetCommitRequestTopic;
import io.tideline.protocol.wire.Message;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A transactional producer that writes to "orders". Each call sends one request, once, and lets the node do all that it
 * can about it. The future is the answer.
 */
final class TestProducer {
    static final String TRANSACTIONAL_ID = "checkout";
    static final String GROUP = "billing";
    static final int TIMEOUT_MILLIS = 10_000;

    /** Long enough for a decision, its markers and the last record to be committed, one after another. */
    private static final long ROUND_TRIPS_MILLIS = 100;

    ProducerIdAndEpoch identity = ProducerIdAndEpoch.NONE;

    private final CoordinatorNode node;
    private final boolean movesEpoch;
    private final int[] sequences = new int[2];

    private TestProducer(CoordinatorNode node, boolean movesEpoch) {
        this.node = node;
        this.movesEpoch = movesEpoch;
    }

    /** As in Kafka 4 (KIP-890): a write adds its own partition, and each transaction has its own epoch. */
    static TestProducer started(CoordinatorNode node) {
        return new TestProducer(node, true).initialized();
    }

    /** As in earlier clients, which {@link #addPartition} before they write, and keep their epoch. */
    static TestProducer startedWithOldProtocol(CoordinatorNode node) {
        return new TestProducer(node, false).initialized();
    }

    /** One that stays as this one is now, to send a request late or again. */
    TestProducer copy() {
        TestProducer copy = new TestProducer(node, movesEpoch);
        copy.identity = identity;
        System.arraycopy(sequences, 0, copy.sequences, 0, sequences.length);
        return copy;
    }

    /** InitProducerId, with the id and epoch that it has, if any. */
    CompletableFuture<ErrorCode> init(int timeoutMillis) {
        return ask((coordinator, reply) -> coordinator.start(TRANSACTIONAL_ID, identity, timeoutMillis, reply));
    }

    CompletableFuture<ErrorCode> addPartition(int index) {
        TransactionPartitions partitions = new TransactionPartitions(
                Set.of(new TestPartition(node, index).id), node.image().version());
        return ask((coordinator, reply) -> coordinator.include(TRANSACTIONAL_ID, identity, partitions, true, reply));
    }

    CompletableFuture<ErrorCode> write(int index, String value) {
        TestPartition partition = new TestPartition(node, index);
        ProducerIdAndEpoch sender = identity;
        int sequence = sequences[index]++;
        return verified(partition.id, reply -> reply.accept(partition.append(sender, sequence, value)));
    }

    /** Of "orders-0", for {@link #GROUP}. */
    CompletableFuture<ErrorCode> commitOffset(long offset) {
        OffsetCommitRequest request = OffsetCommitRequest.builder()
                .groupId(GROUP)
                .generationIdOrMemberEpoch(-1)
                .topics(List.of(new OffsetCommitRequestTopic(
                        "orders", Message.NO_UUID, List.of(new OffsetCommitRequestPartition(0, offset, -1, "")))))
                .build();
        TransactionalWriter writer = new TransactionalWriter(identity.id(), identity.epoch());
        Topic offsets = node.image().topic(InternalTopic.OFFSETS.topicName()).orElseThrow();
        return verified(
                InternalTopic.partitionOf(GROUP, offsets),
                reply -> node.groups.with(
                        GROUP,
                        coordinator -> coordinator.commit(
                                request,
                                writer,
                                response -> reply.accept(ErrorCode.of(response.topics()
                                        .get(0)
                                        .partitions()
                                        .get(0)
                                        .errorCode()))),
                        reply));
    }

    CompletableFuture<ErrorCode> commit() {
        return end(true);
    }

    CompletableFuture<ErrorCode> abort() {
        return end(false);
    }

    private TestProducer initialized() {
        assertThat(init(TIMEOUT_MILLIS)).isCompletedWithValue(ErrorCode.NONE);
        return this;
    }

    private CompletableFuture<ErrorCode> end(boolean commits) {
        return ask((coordinator, reply) -> coordinator.end(TRANSACTIONAL_ID, identity, commits, movesEpoch, reply));
    }

    private CompletableFuture<ErrorCode> verified(PartitionId partition, Consumer<Consumer<ErrorCode>> write) {
        TransactionVerifier.Writer writer = new TransactionVerifier.Writer(TRANSACTIONAL_ID, identity, movesEpoch);
        return send(reply -> node.transactions.verifier().verify(writer, List.of(partition), verdicts -> {
            ErrorCode verdict = verdicts.apply(partition);
            if (verdict == ErrorCode.NONE) {
                write.accept(reply);
            } else {
                reply.accept(verdict);
            }
        }));
    }

    private CompletableFuture<ErrorCode> ask(BiConsumer<TransactionCoordinator, Consumer<TransactionResult>> request) {
        return send(reply -> node.transactions.with(
                TRANSACTIONAL_ID,
                coordinator -> request.accept(coordinator, result -> {
                    if (result.error() == ErrorCode.NONE && !result.holder().equals(identity)) {
                        identity = result.holder();
                        Arrays.fill(sequences, 0);
                    }
                    reply.accept(result.error());
                }),
                reply));
    }

    private CompletableFuture<ErrorCode> send(Consumer<Consumer<ErrorCode>> request) {
        CompletableFuture<ErrorCode> answer = new CompletableFuture<>();
        request.accept(error ->
                assertThat(answer.complete(error)).as("the only answer").isTrue());
        node.pass(ROUND_TRIPS_MILLIS);
        return answer;
    }
}
