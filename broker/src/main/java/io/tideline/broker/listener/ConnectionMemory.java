package io.tideline.broker.listener;

import io.tideline.broker.listener.ListenerMeters.Cause;
import io.tideline.metadata.access.Caller;
import io.tideline.protocol.Invariant;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * One connection's entry in the {@link ConnectionQuotas}: the memory that it holds, and how long its client has
 * stalled.
 */
final class ConnectionMemory {
    private static final long NEVER = Long.MAX_VALUE;

    record Eviction(Cause cause, String reason) {}

    private final ConnectionQuotas connectionQuotas;
    private final String address;
    private final Runnable wake;
    private final AtomicLong bytes = new AtomicLong();
    private final AtomicLong fetchBytes = new AtomicLong();
    private volatile long unreadNanos;
    private volatile long waitingSinceNanos = NEVER;
    private volatile long heardNanos;
    private volatile boolean awaitsAnswer;
    private volatile @Nullable Eviction eviction;

    /** The connection's place in the queue for fetch memory. Guarded by {@link FetchMemory}. */
    long fetchTicket = FetchMemory.NO_TICKET;

    /** Owned by the event loop. */
    private long inputBytes;

    /** {@code wake} is called on any thread, when there is something for the connection to do. */
    ConnectionMemory(ConnectionQuotas connectionQuotas, String address, Runnable wake) {
        this.connectionQuotas = connectionQuotas;
        this.address = address;
        this.wake = wake;
    }

    String address() {
        return address;
    }

    long bytes() {
        return bytes.get();
    }

    /** Charges memory, or releases it if negative. Safe for any thread, also after the connection has closed. */
    void take(long moreBytes) {
        if (moreBytes != 0) {
            long heldBytes = bytes.addAndGet(moreBytes);
            Invariant.check(heldBytes >= 0, "a connection released more memory than it had taken");
            connectionQuotas.take(moreBytes);
        }
    }

    /** As {@link #take}, for a Fetch response. */
    void takeForFetch(long moreBytes) {
        if (moreBytes != 0) {
            fetchBytes.addAndGet(moreBytes);
            take(moreBytes);
        }
    }

    /** The part of {@link #bytes} that {@link FetchMemory} has granted. */
    long fetchBytes() {
        return fetchBytes.get();
    }

    FetchMemory.Share newFetchShare(Caller caller) {
        return connectionQuotas.fetches().newShare(this, caller);
    }

    RequestMemory.Claim newHeapClaim(SaslLogin login, boolean isProduce) {
        return connectionQuotas
                .requests()
                .newClaim(login.isComplete() ? login.caller().application() : address, isProduce, wake);
    }

    void noteHeard(long nowNanos) {
        heardNanos = nowNanos;
    }

    /** When its client connected, or last sent anything. */
    long heardNanos() {
        return heardNanos;
    }

    void noteAwaitsAnswer(boolean awaits) {
        awaitsAnswer = awaits;
    }

    boolean awaitsAnswer() {
        return awaitsAnswer;
    }

    /** Whether it is in the middle of a request, or of a response that its client is reading. */
    boolean isTransferring() {
        return bytes() > 0 && !hasStoppedReading();
    }

    /** Sets the memory for bytes that have been read but not yet decoded into a request. */
    void holdInput(long heldBytes) {
        long more = heldBytes - inputBytes;
        inputBytes = heldBytes;
        take(more);
    }

    void waitForClient(long nowNanos) {
        waitingSinceNanos = Math.min(waitingSinceNanos, nowNanos);
    }

    /** Credits progress against the current stall. No credit is saved up for a later one. */
    void noteProgress(long worthNanos, long nowNanos) {
        long sinceNanos = waitingSinceNanos;
        if (sinceNanos != NEVER) {
            waitingSinceNanos = sinceNanos + Math.min(worthNanos, nowNanos - sinceNanos);
        }
    }

    void stopWaiting() {
        waitingSinceNanos = NEVER;
    }

    /** Sets how long the client has read none of its responses, or 0 if it has not stalled. */
    void noteUnread(long nanos) {
        unreadNanos = nanos;
    }

    boolean hasStoppedReading() {
        return unreadNanos > 0;
    }

    long waitNanos(long nowNanos) {
        return Math.max(unreadNanos, nowNanos - Math.min(nowNanos, waitingSinceNanos));
    }

    void evict(Cause cause, String reason) {
        eviction = new Eviction(cause, reason);
        wake.run();
    }

    @Nullable
    Eviction eviction() {
        return eviction;
    }

    boolean isEvicted() {
        return eviction != null;
    }
}
