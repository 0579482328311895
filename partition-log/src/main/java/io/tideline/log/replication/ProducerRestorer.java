package io.tideline.log.replication;

import com.google.protobuf.InvalidProtocolBufferException;
import io.tideline.log.format.Stored;
import io.tideline.log.format.Stored.LostProducers;
import io.tideline.log.format.Stored.LostProducersAnswer;
import io.tideline.log.producers.ProducerLoss;
import io.tideline.log.state.LogView;
import io.tideline.log.store.ReplicaName;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.peer.PeerApi;
import io.tideline.protocol.peer.PeerCalls;
import io.tideline.protocol.wire.MalformedException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Gets back from other replicas the producers that this node's logs have lost, and answers such requests. It asks for one
 * page at a time, which bounds the memory at both ends. Owned by the event loop.
 */
final class ProducerRestorer {
    private static final Logger LOG = LoggerFactory.getLogger(ProducerRestorer.class);
    private static final long ANSWER_MILLIS = 10_000;
    private static final long RETRY_MILLIS = 250;
    private static final long SLOW_RETRY_MILLIS = 10_000;

    /** How long the producers wait for a replica that does not answer: well within their default delivery timeout. */
    private static final long PATIENCE_MILLIS = 30_000;

    private static final LostProducersAnswer NOT_NOW = LostProducersAnswer.getDefaultInstance();
    private static final LostProducersAnswer LACKS =
            LostProducersAnswer.newBuilder().setLacks(true).build();

    private static final class Job {
        final Replica replica;
        long waitingSinceMillis;
        long dueMillis;

        Job(Replica replica) {
            this.replica = replica;
        }
    }

    private final int nodeId;
    private final Supplier<PeerCalls> calls;
    private final Function<PartitionId, @Nullable Replica> replicas;
    private final Map<Replica, Job> jobs = new LinkedHashMap<>();
    private boolean busy;
    private long nowMillis;

    ProducerRestorer(int nodeId, Supplier<PeerCalls> calls, Function<PartitionId, @Nullable Replica> replicas) {
        this.nodeId = nodeId;
        this.calls = calls;
        this.replicas = replicas;
    }

    /** Takes up a replica's loss, if it has one. */
    void review(Replica replica) {
        if (replica.log.state().lostProducers().isPresent()) {
            Job job = jobs.computeIfAbsent(replica, Job::new);
            job.waitingSinceMillis = nowMillis;
            job.dueMillis = nowMillis;
            startNext();
        }
    }

    void tick(long elapsedMillis) {
        nowMillis += elapsedMillis;
        startNext();
    }

    void serve(ByteBuffer request, Consumer<ByteBuffer> reply) {
        Stored.LostProducersWanted wanted;
        try {
            wanted = Stored.LostProducersWanted.parseFrom(request);
        } catch (InvalidProtocolBufferException nonsense) {
            throw new MalformedException("a request for lost producers cannot be read");
        }
        Consumer<LostProducersAnswer> answer = message -> reply.accept(ByteBuffer.wrap(message.toByteArray()));
        Replica replica =
                replicas.apply(ReplicaName.fromStored(wanted.getName()).partition());
        if (replica == null) {
            answer.accept(NOT_NOW);
            return;
        }
        LogView state = replica.log.state();
        LostProducers lost = wanted.getLost();
        if (state.lacksProducers()
                || state.endOffset() < lost.getEndOffset()
                || state.lostProducers()
                        .filter(own -> ProducerLoss.overlap(own, lost))
                        .isPresent()) {
            answer.accept(LACKS);
        } else if (epochIfInSync(replica)
                        .filter(epoch -> epoch == wanted.getLeaderEpoch())
                        .isEmpty()
                || state.highWatermark() < lost.getEndOffset()) {
            answer.accept(NOT_NOW);
        } else {
            replica.log
                    .producers()
                    .readPage(
                            wanted.getFromId(),
                            lost.getLastId(),
                            Math.min(wanted.getEndOffset(), state.highWatermark()),
                            page -> answer.accept(page.map(found -> LostProducersAnswer.newBuilder()
                                            .setPage(found)
                                            .build())
                                    .orElse(NOT_NOW)));
        }
    }

    private void startNext() {
        if (busy || jobs.isEmpty()) {
            return;
        }
        for (Job job : List.copyOf(jobs.values())) {
            Replica replica = job.replica;
            ReplicaAssignment assignment = replica.assignment;
            Optional<LostProducers> lost = replica.log.state().lostProducers();
            if (lost.isEmpty() || replicas.apply(replica.log.name().partition()) != replica) {
                jobs.remove(replica);
            } else if (assignment == null || epochIfInSync(replica).isEmpty()) {
                job.waitingSinceMillis = nowMillis;
            } else if (!busy && job.dueMillis <= nowMillis) {
                // To the back of the queue, so that every log gets its turn.
                jobs.remove(replica);
                jobs.put(replica, job);
                busy = true;
                new Round(job, assignment, lost.get()).askNext();
            }
        }
    }

    /** After an unclean election, any other replica may have other batches at the same offsets. */
    private Optional<Integer> epochIfInSync(Replica replica) {
        return Optional.ofNullable(replica.role)
                .filter(role -> role instanceof Leader || replica.isInSync(nodeId))
                .map(ReplicaRole::epoch);
    }

    private static LostProducersAnswer parse(ByteBuffer bytes) {
        try {
            return LostProducersAnswer.parseFrom(bytes);
        } catch (InvalidProtocolBufferException nonsense) {
            return NOT_NOW;
        }
    }

    /** Asks each of the other replicas in turn, until one has given all that is lost. */
    private final class Round {
        private final Job job;
        private final Replica replica;
        private final int leaderEpoch;
        private final LostProducers lost;
        private final Queue<Integer> peersLeft = new ArrayDeque<>();
        private boolean mayYetComeBack;

        Round(Job job, ReplicaAssignment assignment, LostProducers lost) {
            this.job = job;
            this.replica = job.replica;
            this.leaderEpoch = assignment.leaderEpoch();
            this.lost = lost;
            if (calls.get().mayAsk(PeerApi.RESTORE_PRODUCERS)) {
                assignment.replicas().stream()
                        .filter(node -> node != nodeId)
                        .sorted(Comparator.comparing(node -> !assignment.isr().contains(node)))
                        .forEach(peersLeft::add);
            }
        }

        void askNext() {
            Integer peer = peersLeft.poll();
            if (peer != null) {
                ask(peer, lost.getFirstId());
                return;
            }
            if (!lost.getAccepted() && (!mayYetComeBack || nowMillis - job.waitingSinceMillis >= PATIENCE_MILLIS)) {
                replica.log.producers().acceptLoss();
                LOG.error(
                        "No replica within reach has the producers that {} has lost. Until one has or they expire, a batch of theirs that may be a retry fails",
                        replica.log.name());
            }
            job.dueMillis = nowMillis + (lost.getAccepted() ? SLOW_RETRY_MILLIS : RETRY_MILLIS);
            busy = false;
        }

        private void ask(int peer, long fromId) {
            // The batches after the loss come too, as they carry a producer's last sequence and marker forward.
            Stored.LostProducersWanted wanted = Stored.LostProducersWanted.newBuilder()
                    .setName(replica.log.name().toStored())
                    .setLeaderEpoch(leaderEpoch)
                    .setLost(lost)
                    .setEndOffset(replica.log.state().highWatermark())
                    .setFromId(fromId)
                    .build();
            calls.get()
                    .ask(
                            peer,
                            PeerApi.RESTORE_PRODUCERS,
                            ByteBuffer.wrap(wanted.toByteArray()),
                            ANSWER_MILLIS,
                            bytes -> step(() -> onAnswer(
                                    peer, bytes.map(ProducerRestorer::parse).orElse(NOT_NOW))));
        }

        private void onAnswer(int peer, LostProducersAnswer answer) {
            if (!answer.hasPage()) {
                mayYetComeBack |= !answer.getLacks();
                askNext();
                return;
            }
            Stored.ProducerPage page = answer.getPage();
            replica.log
                    .producers()
                    .restorePage(
                            page,
                            () -> step(() -> {
                                if (page.hasNextId()) {
                                    ask(peer, page.getNextId());
                                } else {
                                    replica.log.producers().onRestored();
                                    LOG.info(
                                            "Node {} has given back the producers that {} had lost",
                                            peer,
                                            replica.log.name());
                                    busy = false;
                                }
                            }));
        }

        /** The round ends early if the leadership or the loss is no longer the one that it began with. */
        private void step(Runnable next) {
            if (epochIfInSync(replica).equals(Optional.of(leaderEpoch))
                    && replica.log.state().lostProducers().equals(Optional.of(lost))) {
                next.run();
            } else {
                busy = false;
            }
            startNext();
        }
    }
}
