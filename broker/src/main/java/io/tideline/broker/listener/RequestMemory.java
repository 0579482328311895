package io.tideline.broker.listener;

import io.tideline.broker.config.ListenerLimits;
import io.tideline.protocol.Invariant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The heap budget for decoded requests. One that does not fit waits, still encoded in its frame. A quarter is kept for
 * small requests, so that a heartbeat never waits behind a large one or a Produce. An application gets no more once it
 * holds twice what is left, and the one that holds least goes next. Safe for any thread.
 */
final class RequestMemory {
    private static final long MAX_SMALL_BYTES = 16 << 10;

    private final Pool small;
    private final Pool large;
    private final Runnable onWaiting;

    /** {@code onWaiting} must arrange for {@link #interruptHolders} to be called until no request waits. */
    RequestMemory(long limitBytes, Runnable onWaiting) {
        this.large = new Pool(ListenerLimits.largestClaim(limitBytes));
        this.small = new Pool(limitBytes - large.limitBytes);
        this.onWaiting = onWaiting;
    }

    /** {@code wake} is called under a lock, when the claim has been granted after a wait or has been interrupted. */
    Claim newClaim(String application, boolean isProduce, Runnable wake) {
        return new Claim(application, isProduce, wake);
    }

    synchronized long heldBytes() {
        return small.heldBytes + large.heldBytes;
    }

    synchronized int waiting() {
        return small.waiting + large.waiting;
    }

    /**
     * Interrupts enough requests to make room for the waiting ones, starting with the oldest of the application that
     * holds most. A request is interrupted only once.
     */
    synchronized void interruptHolders() {
        small.interruptHolders();
        large.interruptHolders();
    }

    private Pool poolFor(Claim claim) {
        boolean isSmall = !claim.isProduce && claim.bytes <= Math.min(MAX_SMALL_BYTES, small.limitBytes);
        return isSmall && (small.takesAtOnce(claim) || !large.takesAtOnce(claim)) ? small : large;
    }

    private static final class Pool {
        private final long limitBytes;
        private final Set<Claim> holders = new LinkedHashSet<>();
        private final Map<String, Long> bytesByApplication = new HashMap<>();

        /** An application goes to the back when it has been served, which settles ties. */
        private final Map<String, Set<Claim>> queues = new LinkedHashMap<>();

        private long heldBytes;
        private int waiting;

        Pool(long limitBytes) {
            this.limitBytes = limitBytes;
        }

        boolean takesAtOnce(Claim claim) {
            return waiting == 0 && fits(claim);
        }

        /** Returns whether the claim was granted at once. */
        boolean add(Claim claim) {
            if (takesAtOnce(claim)) {
                grant(claim);
                return true;
            }
            queues.computeIfAbsent(claim.application, any -> new LinkedHashSet<>())
                    .add(claim);
            waiting++;
            admit();
            return holders.contains(claim);
        }

        void remove(Claim claim) {
            if (holders.remove(claim)) {
                take(claim.application, -claim.bytes);
            } else {
                dequeue(claim);
            }
            admit();
        }

        void interruptHolders() {
            if (waiting == 0) {
                return;
            }
            long missingBytes = queues.values().stream()
                    .flatMap(Set::stream)
                    .mapToLong(claim -> claim.bytes)
                    .sum();
            List<Claim> inOrder = holders.stream()
                    .filter(holder -> !holder.isInterrupted)
                    .sorted(Comparator.comparingLong(holder -> -bytesOf(holder.application)))
                    .toList();
            for (Iterator<Claim> next = inOrder.iterator(); missingBytes > 0 && next.hasNext(); ) {
                Claim holder = next.next();
                holder.isInterrupted = true;
                missingBytes -= holder.bytes;
                holder.wake.run();
            }
        }

        private void admit() {
            while (waiting > 0) {
                String application = Collections.min(queues.keySet(), Comparator.comparingLong(this::bytesOf));
                Claim next = Objects.requireNonNull(queues.get(application))
                        .iterator()
                        .next();
                if (!fits(next)) {
                    return;
                }
                dequeue(next);
                Set<Claim> rest = queues.remove(application);
                if (rest != null) {
                    queues.put(application, rest);
                }
                grant(next);
                next.wake.run();
            }
        }

        private boolean fits(Claim claim) {
            long roomBytes = limitBytes - heldBytes;
            return claim.bytes <= roomBytes && bytesOf(claim.application) <= 2 * roomBytes;
        }

        private void grant(Claim claim) {
            holders.add(claim);
            take(claim.application, claim.bytes);
        }

        private void dequeue(Claim claim) {
            Set<Claim> queue = Objects.requireNonNull(queues.get(claim.application));
            queue.remove(claim);
            waiting--;
            if (queue.isEmpty()) {
                queues.remove(claim.application);
            }
        }

        private void take(String application, long moreBytes) {
            heldBytes += moreBytes;
            Invariant.check(heldBytes >= 0 && heldBytes <= limitBytes, "the heap for requests is outside its budget");
            bytesByApplication.merge(application, moreBytes, (held, more) -> held + more == 0 ? null : held + more);
        }

        private long bytesOf(String application) {
            return bytesByApplication.getOrDefault(application, 0L);
        }
    }

    /** What one request holds or waits for. */
    final class Claim {
        private final String application;
        private final boolean isProduce;
        private final Runnable wake;
        private @Nullable Pool pool;
        private long bytes;
        private volatile boolean isInterrupted;

        private Claim(String application, boolean isProduce, Runnable wake) {
            this.application = application;
            this.isProduce = isProduce;
            this.wake = wake;
        }

        long largestBytes() {
            return large.limitBytes;
        }

        /**
         * Returns whether the memory is granted. If not, the claim waits, and the caller asks again when it is woken.
         */
        boolean acquire(long wantedBytes) {
            synchronized (RequestMemory.this) {
                if (pool != null) {
                    return pool.holders.contains(this);
                }
                bytes = wantedBytes;
                pool = poolFor(this);
                if (pool.add(this)) {
                    return true;
                }
            }
            onWaiting.run();
            return false;
        }

        /** Also cancels a wait. */
        void release() {
            synchronized (RequestMemory.this) {
                Pool left = pool;
                pool = null;
                if (left != null) {
                    left.remove(this);
                }
            }
        }

        /** Whether another request is waiting for what this one holds. */
        boolean isInterrupted() {
            return isInterrupted;
        }
    }
}
