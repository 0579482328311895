package io.tideline.broker.listener;

import io.tideline.metadata.access.Caller;
import io.tideline.protocol.Invariant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * The half of the client memory that Fetch responses may hold, from before they are read until they are sent. A Fetch
 * waits for its share, so no consumer has to be closed to make room for another. Safe for any thread.
 *
 * <p>What a slow consumer holds cannot be taken back, so room is kept for the others beforehand:
 *
 * <ul>
 *   <li>Small responses have a 32nd to themselves. One fits in a socket's buffer, so slow consumers do not hold that
 *       part.
 *   <li>Large and ordinary batches share the main part of seven eighths. The rest is spare, for ordinary batches that
 *       find no room in the main part.
 *   <li>A Fetch is granted more than one batch only while a quarter of the main part stays free.
 *   <li>A client gets no more once it holds twice what is left, and the client that holds least goes next.
 * </ul>
 */
final class FetchMemory {
    static final long NO_TICKET = 0;

    private static final long MAX_SMALL_BYTES = 64 << 10;

    private final ConnectionQuotas connectionQuotas;
    private final long nodeLimitBytes;
    private final long limitBytes;
    private final long mainLimitBytes;
    private final long smallLimitBytes;
    private final long spareLimitBytes;
    private final long smallUpToBytes;
    private final long largeFromBytes;
    private final SizeClass small = new SizeClass();
    private final SizeClass ordinary = new SizeClass();
    private final SizeClass large = new SizeClass();

    /** The part of what ordinary responses hold that is not in the main part. */
    private long spareBytes;

    private long lastTicket = NO_TICKET;
    private volatile int waiting;

    FetchMemory(ConnectionQuotas connectionQuotas, long nodeLimitBytes) {
        this.connectionQuotas = connectionQuotas;
        this.nodeLimitBytes = nodeLimitBytes;
        this.limitBytes = nodeLimitBytes / 2;
        this.mainLimitBytes = limitBytes / 8 * 7;
        this.smallLimitBytes = limitBytes / 32;
        this.spareLimitBytes = limitBytes - mainLimitBytes - smallLimitBytes;
        this.smallUpToBytes = Math.min(MAX_SMALL_BYTES, smallLimitBytes / 16);
        this.largeFromBytes = limitBytes / 16;
    }

    Share newShare(ConnectionMemory memory, Caller caller) {
        return new Share(memory, caller.application());
    }

    long limitBytes() {
        return limitBytes;
    }

    long heldBytes() {
        return small.bytes + ordinary.bytes + large.bytes;
    }

    /**
     * By how much a single batch exceeds the limit. A node with more memory may have accepted it, and it must be
     * readable.
     */
    long excessBytes() {
        return Math.max(0, large.bytes - limitBytes);
    }

    int waiting() {
        return waiting;
    }

    synchronized void admitWaiting() {
        for (Share next = nextLarge(); next != null && fitsAsLarge(next.wantedBytes); next = nextLarge()) {
            next.admit();
        }
        for (Share next = ordinary.next(); next != null; next = ordinary.next()) {
            boolean fitsInMain = fits(next, mainRoom());
            if (!fitsInMain && !fits(next, spareLimitBytes - spareBytes)) {
                break;
            }
            next.isSpare = !fitsInMain;
            next.admit();
        }
        for (Share next = small.next(); next != null && fits(next, smallRoom()); next = small.next()) {
            next.admit();
        }
    }

    /** The size up to which a response blocks no waiting Fetch. */
    synchronized long harmlessBytes() {
        Share next = large.next();
        boolean waitsOnlyForLarge = next != null
                && small.next() == null
                && ordinary.next() == null
                && (nextLarge() == null || (large.bytes > 0 && large.bytes + next.wantedBytes > mainLimitBytes));
        return waitsOnlyForLarge ? largeFromBytes : 0;
    }

    private @Nullable Share nextLarge() {
        Share next = large.next();
        return next != null && large.allows(next.client, Math.max(0, mainLimitBytes - large.bytes)) ? next : null;
    }

    /** A batch that needs nearly all of the main part, or more, does not wait for the last few ordinary responses. */
    private boolean fitsAsLarge(long bytes) {
        long othersBytes = large.bytes + ordinary.bytes - spareBytes;
        return (othersBytes + bytes <= mainLimitBytes || (large.bytes == 0 && othersBytes <= largeFromBytes))
                && fitsBesideRequests(Math.min(bytes, limitBytes));
    }

    private boolean fits(Share share, long roomBytes) {
        return share.wantedBytes <= roomBytes
                && share.sizeClass.allows(share.client, roomBytes)
                && fitsBesideRequests(share.wantedBytes);
    }

    private boolean fitsBesideRequests(long bytes) {
        return connectionQuotas.heldBytes() - excessBytes() + bytes <= nodeLimitBytes;
    }

    /** The next large batch counts already, or a stream of ordinary ones would never leave room for it. */
    private long mainRoom() {
        Share nextLarge = nextLarge();
        return mainLimitBytes
                - large.bytes
                - (nextLarge == null ? 0 : nextLarge.wantedBytes)
                - (ordinary.bytes - spareBytes);
    }

    private long smallRoom() {
        return smallLimitBytes - small.bytes;
    }

    /** What each client holds in responses of one size class, and its Fetch requests that wait for more. */
    private static final class SizeClass {
        private final Map<String, Long> bytesByClient = new HashMap<>();
        private final Map<String, NavigableSet<Share>> queueByClient = new HashMap<>();
        private final Comparator<Share> byTicket = Comparator.comparingLong(share -> share.memory.fetchTicket);
        private final Comparator<Share> byTurn =
                Comparator.<Share>comparingLong(share -> bytesOf(share.client)).thenComparing(byTicket);

        /**
         * Volatile, because {@link ConnectionQuotas} reads it under its own lock, which comes after ours in the lock
         * order.
         */
        private volatile long bytes;

        boolean allows(String client, long roomBytes) {
            return bytesOf(client) <= 2 * roomBytes;
        }

        @Nullable
        Share next() {
            return queueByClient.isEmpty()
                    ? null
                    : queueByClient.values().stream()
                            .map(NavigableSet::first)
                            .min(byTurn)
                            .orElseThrow();
        }

        void take(String client, long moreBytes) {
            long before = bytes;
            Invariant.check(before + moreBytes >= 0, "Fetch responses released more memory than they had taken");
            bytes = before + moreBytes;
            bytesByClient.merge(client, moreBytes, (held, more) -> held + more == 0 ? null : held + more);
        }

        void enqueue(Share share) {
            queueByClient
                    .computeIfAbsent(share.client, any -> new TreeSet<>(byTicket))
                    .add(share);
        }

        void dequeue(Share share) {
            NavigableSet<Share> queue = Objects.requireNonNull(queueByClient.get(share.client));
            queue.remove(share);
            if (queue.isEmpty()) {
                queueByClient.remove(share.client);
            }
        }

        private long bytesOf(String client) {
            return bytesByClient.getOrDefault(client, 0L);
        }
    }

    /** What one Fetch holds or waits for. A connection has at most one that waits. */
    final class Share {
        private final ConnectionMemory memory;
        private final String client;
        private SizeClass sizeClass = ordinary;
        private long bytes;
        private boolean isSpare;
        private boolean isAnswered;
        private int wantedBytes;
        private @Nullable Runnable whenAdmitted;

        private Share(ConnectionMemory memory, String client) {
            this.memory = memory;
            this.client = client;
        }

        /** See {@link Exchange#reserve}. No single Fetch gets all that is left. */
        int reserve(int gatheredBytes, int moreBytes) {
            synchronized (FetchMemory.this) {
                if (isAnswered) {
                    return 0;
                }
                resizeTo(gatheredBytes);
                if (sizeClass == large || isSpare) {
                    return 0;
                }
                long asOrdinary = Math.min(moreBytes, ordinaryGrant());
                long asSmall = Math.min(moreBytes, smallGrant());
                int granted = (int) Math.max(asOrdinary, asSmall);
                if (granted <= 0) {
                    return 0;
                }
                moveTo(asSmall > asOrdinary ? small : ordinary);
                hold(bytes + granted);
                return granted;
            }
        }

        /** See {@link Exchange#reserveBatch}. */
        boolean reserveBatch(int batchBytes, Runnable then) {
            synchronized (FetchMemory.this) {
                if (isAnswered) {
                    return false;
                }
                resizeTo(0);
                if (memory.fetchTicket == NO_TICKET) {
                    memory.fetchTicket = ++lastTicket;
                }
                wantedBytes = batchBytes;
                moveTo(batchBytes > largeFromBytes ? large : batchBytes > smallUpToBytes ? ordinary : small);
                sizeClass.enqueue(this);
                countWaiting(1);
                admitWaiting();
                if (wantedBytes == 0) {
                    return true;
                }
                whenAdmitted = then;
                connectionQuotas.sweepSoon();
                return false;
            }
        }

        /** Replaces the reservation with the size of the encoded response, or with 0 once that is sent. */
        void holdResponse(int responseBytes) {
            synchronized (FetchMemory.this) {
                isAnswered = true;
                resizeTo(responseBytes);
            }
        }

        private long ordinaryGrant() {
            long roomBytes = mainRoom();
            return ordinary.allows(client, roomBytes)
                    ? Math.min(connectionQuotas.room(), roomBytes - mainLimitBytes / 4) / 4
                    : 0;
        }

        /** Leaves room for any waiting batch, which would otherwise starve. */
        private long smallGrant() {
            return small.allows(client, smallRoom()) && fitsBesideRequests(smallUpToBytes)
                    ? Math.min(smallUpToBytes - bytes, (smallRoom() - smallUpToBytes) / 4)
                    : 0;
        }

        private void resizeTo(long newBytes) {
            leaveQueue();
            hold(newBytes);
            if (newBytes == 0) {
                sizeClass = ordinary;
                isSpare = false;
            }
            if (waiting > 0) {
                admitWaiting();
            }
        }

        private void moveTo(SizeClass other) {
            if (other != sizeClass && bytes > 0) {
                sizeClass.take(client, -bytes);
                other.take(client, bytes);
            }
            sizeClass = other;
        }

        private void admit() {
            int batchBytes = wantedBytes;
            Runnable then = whenAdmitted;
            leaveQueue();
            memory.fetchTicket = NO_TICKET;
            hold(batchBytes);
            if (then != null) {
                then.run();
            }
        }

        /** The connection keeps its ticket, so a client that asks again has not lost its place. */
        private void leaveQueue() {
            if (wantedBytes > 0) {
                sizeClass.dequeue(this);
                wantedBytes = 0;
                whenAdmitted = null;
                countWaiting(-1);
            }
        }

        private void countWaiting(int more) {
            int before = waiting;
            waiting = before + more;
        }

        private void hold(long newBytes) {
            long moreBytes = newBytes - bytes;
            if (moreBytes != 0) {
                bytes = newBytes;
                sizeClass.take(client, moreBytes);
                spareBytes += isSpare ? moreBytes : 0;
                memory.takeForFetch(moreBytes);
            }
        }
    }
}
