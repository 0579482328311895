package io.tideline.coordinator.transaction;

import io.tideline.coordinator.memory.MemoryAccount;
import io.tideline.coordinator.memory.MemoryReserve;
import io.tideline.coordinator.memory.UsageHistory;
import io.tideline.coordinator.runtime.CoordinatorContext;
import io.tideline.coordinator.runtime.CoordinatorLog;
import io.tideline.coordinator.runtime.CoordinatorPartition;
import io.tideline.coordinator.runtime.CoordinatorStateMachine;
import io.tideline.coordinator.runtime.TimeoutClock;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.text.UserText;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Coordinates the transactional ids of one partition of the transaction topic, for one leader epoch. A change is
 * applied in memory when it is appended, but is acted on or reported only once it is committed. Owned by the shard's
 * loop.
 */
public final class TransactionCoordinator implements CoordinatorStateMachine {
    /**
     * Kafka's producer retries its commit only once its batches are written, so this need not outlast their delivery.
     */
    static final long EARLY_COMMIT_GRACE_MILLIS = 2_000;

    private static final Logger LOG = LoggerFactory.getLogger(TransactionCoordinator.class);

    private static final long EXPIRY_INTERVAL_MILLIS = 60_000;
    private static final int NARROW_PARTITIONS = 16;

    private static final class Entry {
        TransactionMetadata state;

        /** As in {@link StoredTransaction}. */
        long firstUseMillis;

        /** The log end offset after the last change. */
        long writtenEnd;

        /** When the open transaction times out, on this coordinator's {@link TimeoutClock}. */
        long dueMillis;

        /** On the same clock. Negative unless a commit has found no open transaction since the last change. */
        long graceEndMillis = -1;

        final List<Request> postponed = new ArrayList<>();

        Entry(StoredTransaction stored) {
            this.state = stored.state();
            this.firstUseMillis = stored.firstUseMillis();
        }
    }

    private static final class Request {
        final String id;
        final Function<@Nullable TransactionMetadata, TransactionTransition> rule;
        final long dueMillis;
        private @Nullable Consumer<TransactionResult> reply;
        ErrorCode ifLate = ErrorCode.COORDINATOR_NOT_AVAILABLE;

        Request(
                String id,
                Function<@Nullable TransactionMetadata, TransactionTransition> rule,
                long dueMillis,
                Consumer<TransactionResult> reply) {
            this.id = id;
            this.rule = rule;
            this.dueMillis = dueMillis;
            this.reply = reply;
        }

        boolean isAnswered() {
            return reply == null;
        }

        void answer(TransactionResult result) {
            Consumer<TransactionResult> once = reply;
            reply = null;
            if (once != null) {
                once.accept(result);
            }
        }
    }

    private final CoordinatorPartition partition;
    private final CoordinatorLog log;
    private final MemoryAccount account;
    private final TransactionalIdEviction eviction;
    private final TransactionConfig config;
    private final CoordinatorContext host;
    private final TimeoutClock clock;
    private final MarkerWriter markers;
    private final LongSupplier newIds;
    private final Runnable onBusy;
    private final Map<String, Entry> entries = new LinkedHashMap<>();
    private final Set<String> open = new LinkedHashSet<>();

    /** The ids whose markers are written, but whose completion could not be appended yet. */
    private final Set<String> awaitingCompletion = new LinkedHashSet<>();

    private final Queue<Request> requests = new ArrayDeque<>();

    /** The clock falls behind unless it is read, so ticks continue until this time. */
    private long lastGraceEndMillis;

    /** {@code onBusy} is called when {@link #tick} needs to run. */
    TransactionCoordinator(
            CoordinatorPartition partition,
            TransactionConfig config,
            CoordinatorContext host,
            MarkerWriter markers,
            LongSupplier newIds,
            TransactionalIdEviction eviction,
            Runnable onBusy) {
        this.partition = partition;
        this.log = partition.log();
        this.account = partition.account();
        this.eviction = eviction;
        this.config = config;
        this.host = host;
        this.clock = new TimeoutClock(host::monotonicMillis, TimeoutClock.LONGEST_STEP_MILLIS);
        this.markers = markers;
        this.newIds = newIds;
        this.onBusy = onBusy;
    }

    @Override
    public CoordinatorPartition partition() {
        return partition;
    }

    @Override
    public Loader newLoader() {
        return new TransactionLoader(partition, this::onLoaded);
    }

    @Override
    public void unload() {
        requests.forEach(request -> request.answer(TransactionResult.of(ErrorCode.NOT_COORDINATOR)));
    }

    public void start(String id, ProducerIdAndEpoch had, int timeoutMillis, Consumer<TransactionResult> reply) {
        if (timeoutMillis <= 0 || timeoutMillis > config.maxTimeout().toMillis()) {
            reply.accept(TransactionResult.of(ErrorCode.INVALID_TRANSACTION_TIMEOUT));

        } else {
            take(id, now -> TransactionTransition.onStart(now, had, timeoutMillis, newIds, host.nowMillis()), reply);
        }
    }

    public void include(
            String id,
            ProducerIdAndEpoch sender,
            TransactionPartitions scope,
            boolean adds,
            Consumer<TransactionResult> reply) {
        take(id, now -> TransactionTransition.onInclude(now, sender, scope, adds, host.nowMillis()), reply);
    }

    public void end(
            String id,
            ProducerIdAndEpoch sender,
            boolean commits,
            boolean bumpsEpoch,
            Consumer<TransactionResult> reply) {
        take(id, now -> TransactionTransition.onEnd(now, sender, commits, bumpsEpoch, newIds, host.nowMillis()), reply);
    }

    public Optional<TransactionMetadata> describe(String id) {
        partition.checkThread();
        return Optional.ofNullable(entries.get(id)).map(entry -> entry.state);
    }

    MemoryAccount account() {
        return account;
    }

    UsageHistory usageOf(String id) {
        Entry entry = entryOf(id);
        return UsageHistory.of(entry.firstUseMillis, entry.state.changedMillis());
    }

    /** Deletes an id whose transaction is complete, and returns whether the tombstone was appended. */
    boolean delete(String id) {
        Invariant.check(entryOf(id).state.phase().isOver(), "a transactional id was deleted during its transaction");
        boolean appended = append(id, null);
        if (appended) {
            account.take(-bytesOf(id));
            entries.remove(id);
        }
        return appended;
    }

    /**
     * Replies with those of the open transactions that this coordinator has yet to complete. It does not reply if it
     * cannot confirm its leadership.
     */
    void claim(Set<TransactionCalls.Opening> openings, Consumer<List<TransactionCalls.Opening>> reply) {
        confirm(
                () -> reply.accept(entries.values().stream()
                        .map(entry -> entry.state)
                        .flatMap(state -> state.scope().partitions().stream()
                                .map(id -> new TransactionCalls.Opening(
                                        state.signer().id(), id)))
                        .filter(openings::contains)
                        .toList()),
                () -> {});
    }

    void forEach(BiConsumer<String, TransactionMetadata> action) {
        entries.forEach((id, entry) -> action.accept(id, entry.state));
    }

    /** Handles timeouts and retries, and returns whether it needs further ticks. */
    boolean tick() {
        partition.checkThread();
        long nowMillis = clock.nowMillis();
        while (!requests.isEmpty() && (requests.element().isAnswered() || requests.element().dueMillis <= nowMillis)) {
            Request late = requests.remove();
            late.answer(TransactionResult.of(late.ifLate));
        }
        if (unavailability() != ErrorCode.NONE) {
            return false;
        }
        List.copyOf(awaitingCompletion).forEach(this::complete);
        open.stream().filter(id -> entryOf(id).dueMillis <= nowMillis).toList().forEach(this::timeOut);
        return !(requests.isEmpty() && open.isEmpty() && awaitingCompletion.isEmpty())
                || nowMillis < lastGraceEndMillis;
    }

    private void onLoaded(Map<String, StoredTransaction> stored) {
        stored.forEach((id, one) -> entries.put(id, new Entry(one)));
        partition.onLoaded(() -> entries.keySet().stream()
                .filter(id -> usageOf(id).isEstablished())
                .mapToLong(this::bytesOf)
                .sum());
        entries.forEach((id, entry) -> {
            entry.dueMillis =
                    clock.nowMillis() + entry.state.timeoutMillis() - host.millisSince(entry.state.openedMillis());
            follow(id, entry);
        });
        host.schedule(
                this::expire, Math.min(EXPIRY_INTERVAL_MILLIS, config.idExpiry().toMillis()));
    }

    /** Returns whether the record was appended. A null {@code stored} makes a tombstone. */
    private boolean append(String id, @Nullable StoredTransaction stored) {
        return log.append(StoredTransaction.toBatch(id, stored, host.nowMillis(), host.clusterVersion()));
    }

    private void take(
            String id,
            Function<@Nullable TransactionMetadata, TransactionTransition> rule,
            Consumer<TransactionResult> reply) {
        partition.checkThread();
        Request request = new Request(id, rule, clock.nowMillis() + CoordinatorLog.WAIT_MILLIS, reply);
        requests.add(request);
        onBusy.run();
        decide(request);
    }

    private void decide(Request request) {
        if (request.isAnswered()) {
            return;
        }
        TransactionTransition transition =
                request.rule.apply(describe(request.id).orElse(null));
        if (transition.next() != null && !store(request.id, transition.next())) {
            request.answer(TransactionResult.of(ErrorCode.COORDINATOR_NOT_AVAILABLE));
            return;
        }
        Entry entry = entries.get(request.id);
        TransactionResult result = entry != null && transition.error() == ErrorCode.NONE
                ? new TransactionResult(ErrorCode.NONE, entry.state.holder(), entry.state.serial())
                : TransactionResult.of(transition.error());
        request.ifLate = ErrorCode.COORDINATOR_NOT_AVAILABLE;
        switch (transition.timing()) {
            case STATE -> log.whenCommitted(entryOf(request.id).writtenEnd, () -> request.answer(result));
            case LEADERSHIP -> answerAsLeader(request, result);
            case GRACE ->
                answerAsLeader(
                        request,
                        beginOrContinueGrace(entryOf(request.id))
                                ? TransactionResult.of(ErrorCode.CONCURRENT_TRANSACTIONS)
                                : result);
            case MARKERS -> {
                request.ifLate = transition.error();
                entryOf(request.id).postponed.removeIf(Request::isAnswered);
                entryOf(request.id).postponed.add(request);
            }
        }
    }

    private void answerAsLeader(Request request, TransactionResult result) {
        confirm(
                () -> request.answer(result),
                () -> request.answer(
                        TransactionResult.of(partition.hasEnded() ? ErrorCode.NOT_COORDINATOR : request.ifLate)));
    }

    /** Runs {@code then} once everything appended so far is committed and the leadership is confirmed. */
    private void confirm(Runnable then, Runnable otherwise) {
        log.whenCommitted(log.position(), () -> log.confirmLeadership(leads -> (leads ? then : otherwise).run()));
    }

    /** Returns false if the grace period has expired. */
    private boolean beginOrContinueGrace(Entry entry) {
        if (entry.graceEndMillis < 0) {
            entry.graceEndMillis = clock.nowMillis() + EARLY_COMMIT_GRACE_MILLIS;
            lastGraceEndMillis = entry.graceEndMillis;
        }
        return clock.nowMillis() < entry.graceEndMillis;
    }

    private boolean store(String id, TransactionMetadata next) {
        describe(id).ifPresent(state -> state.checkSuccessor(next));
        StoredTransaction stored = new StoredTransaction(next, firstUseOf(id));
        long moreBytes = next.heapBytes(id) - bytesOf(id);
        if ((moreBytes > 0 && !findsRoom(id, stored, moreBytes)) || !append(id, stored)) {
            return false;
        }
        account.take(moreBytes);
        Entry entry = entries.computeIfAbsent(id, any -> new Entry(stored));
        if (next.serial() != entry.state.serial()) {
            entry.dueMillis = clock.nowMillis() + next.timeoutMillis();
        }
        entry.state = next;
        entry.firstUseMillis = stored.firstUseMillis();
        entry.graceEndMillis = -1;
        entry.writtenEnd = log.position();
        follow(id, entry);
        return true;
    }

    /** The time of first use to store for an id that is being used now. */
    private long firstUseOf(String id) {
        Entry entry = entries.get(id);
        if (entry == null) {
            return host.nowMillis();
        }
        return hasBeenIdle(entry, UsageHistory.ABSENCE) ? UsageHistory.RETURNED_MILLIS : entry.firstUseMillis;
    }

    private boolean findsRoom(String id, StoredTransaction next, long moreBytes) {
        eviction.makeRoom(account, id, moreBytes);
        UsageHistory usage = UsageHistory.of(next.firstUseMillis(), next.state().changedMillis());
        // An established id is never refused, unless its transaction spans many partitions.
        return (usage.isEstablished() && next.state().scope().partitions().size() <= NARROW_PARTITIONS)
                || account.hasRoomFor(
                        moreBytes, entries.containsKey(id) ? usage.reserve() : MemoryReserve.FOR_EXISTING);
    }

    private long bytesOf(String id) {
        Entry entry = entries.get(id);
        return entry == null ? 0 : entry.state.heapBytes(id);
    }

    private boolean hasBeenIdle(Entry entry, Duration time) {
        return entry.state.phase().isOver() && host.millisSince(entry.state.changedMillis()) >= time.toMillis();
    }

    /** Starts the timeout or the markers that a state calls for, whether it is new or has been loaded. */
    private void follow(String id, Entry entry) {
        TransactionMetadata state = entry.state;
        if (state.phase() == TransactionPhase.OPEN) {
            open.add(id);
            onBusy.run();
            return;
        }
        open.remove(id);
        if (state.phase().isEnding()) {
            log.whenCommitted(
                    entry.writtenEnd,
                    () -> markers.write(
                            state.marker(partition.leader().epoch()),
                            state.scope(),
                            partition::hasEnded,
                            () -> complete(id)));
        }
    }

    private void complete(String id) {
        Entry entry = entryOf(id);
        if (!store(id, entry.state.ended(host.nowMillis()))) {
            awaitingCompletion.add(id);
            onBusy.run();
            return;
        }
        awaitingCompletion.remove(id);
        List<Request> waiting = List.copyOf(entry.postponed);
        entry.postponed.clear();
        waiting.forEach(this::decide);
    }

    /** Bumps the epoch too, or the producer could commit the rest of the transaction as if it were the whole. */
    private void timeOut(String id) {
        TransactionMetadata state = entryOf(id).state;
        if (store(id, state.atNextEpoch(true, newIds).decided(false, host.nowMillis()))) {
            LOG.info(
                    "Aborting the transaction of {}, which has been open for more than {} ms",
                    UserText.quote(id),
                    state.timeoutMillis());
        }
    }

    private void expire() {
        if (partition.hasEnded()) {
            return;
        }
        entries.keySet().stream()
                .filter(id -> hasBeenIdle(entryOf(id), config.idExpiry()))
                .toList()
                .forEach(this::delete);
        host.schedule(
                this::expire, Math.min(EXPIRY_INTERVAL_MILLIS, config.idExpiry().toMillis()));
    }

    private Entry entryOf(String id) {
        return Objects.requireNonNull(entries.get(id));
    }
}
