package io.tideline.log.replication;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import io.tideline.log.format.Stored;
import io.tideline.log.store.ReplicaLog;
import io.tideline.log.store.ReplicaName;
import io.tideline.protocol.peer.PeerApi;
import io.tideline.protocol.wire.MalformedException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Fetches, for the logs that are being rebuilt from one leader node, the producers that it keeps on disk. It asks for
 * one page at a time, which bounds the memory at both ends.
 */
final class ProducerCopier {
    private static final long ANSWER_MILLIS = 10_000;
    private static final ByteBuffer NO_PAGE = ByteBuffer.allocate(0);

    /**
     * @param then is told whether the log now has all its producers. It is not called once the copy is no longer
     *     wanted.
     */
    record Copy(ReplicaLog log, int leaderEpoch, BooleanSupplier isWanted, Consumer<Boolean> then) {}

    private final LeaderSession session;
    private final Queue<Copy> copies = new ArrayDeque<>();

    ProducerCopier(LeaderSession session) {
        this.session = session;
    }

    /** The leader's side. */
    static void serve(Replicas replicas, ByteBuffer request, Consumer<ByteBuffer> answer) {
        Stored.ProducersWanted wanted = parse(Stored.ProducersWanted.parser(), request)
                .orElseThrow(() -> new MalformedException("a request for producers cannot be read"));
        Leader leader = replicas.leader(ReplicaName.fromStored(wanted.getName()).partition());
        if (leader == null || leader.epoch() != wanted.getLeaderEpoch()) {
            answer.accept(NO_PAGE);
            return;
        }
        leader.log()
                .producers()
                .readPage(
                        wanted.getFromId(),
                        Long.MAX_VALUE,
                        wanted.getEndOffset(),
                        page -> answer.accept(page.map(found -> ByteBuffer.wrap(found.toByteArray()))
                                .orElse(NO_PAGE)));
    }

    void add(Copy copy) {
        copies.add(copy);
        if (copies.size() == 1) {
            askFrom(0);
        }
    }

    private void askFrom(long fromId) {
        while (!copies.isEmpty() && !copies.element().isWanted().getAsBoolean()) {
            copies.remove();
            fromId = 0;
        }
        Copy copy = copies.peek();
        if (copy != null) {
            Stored.ProducersWanted wanted = Stored.ProducersWanted.newBuilder()
                    .setName(copy.log().name().toStored())
                    .setLeaderEpoch(copy.leaderEpoch())
                    .setEndOffset(copy.log().state().firstStoredOffset())
                    .setFromId(fromId)
                    .build();
            session.ask(
                    PeerApi.COPY_PRODUCERS.frame(ByteBuffer.wrap(wanted.toByteArray())),
                    ANSWER_MILLIS,
                    answer -> onAnswer(copy, answer));
        }
    }

    private void onAnswer(Copy copy, Optional<ByteBuffer> answer) {
        Optional<Stored.ProducerPage> page = answer.filter(
                        bytes -> bytes.hasRemaining() && copy.isWanted().getAsBoolean())
                .flatMap(bytes -> parse(Stored.ProducerPage.parser(), bytes));
        page.ifPresentOrElse(
                next -> copy.log().producers().addPage(next, () -> {
                    if (next.hasNextId()) {
                        askFrom(next.getNextId());
                    } else {
                        end(true);
                    }
                }),
                () -> end(false));
    }

    private void end(boolean complete) {
        Copy copy = copies.remove();
        askFrom(0);
        if (copy.isWanted().getAsBoolean()) {
            copy.then().accept(complete);
        }
    }

    private static <M> Optional<M> parse(Parser<M> parser, ByteBuffer bytes) {
        try {
            return Optional.of(parser.parseFrom(bytes));
        } catch (InvalidProtocolBufferException nonsense) {
            return Optional.empty();
        }
    }
}
