package io.tideline.broker.listener;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Passes one request's answer from its handler to the connection's event loop, and accounts for the response's memory.
 * Only the first answer counts. Safe for any thread; the monitor is never held while calling a handler.
 */
final class ResponseSlot {
    private final ConnectionMemory memory;
    private final FetchMemory.@Nullable Share fetchShare;
    private final List<Runnable> interruptions = new ArrayList<>();

    private @Nullable ResponseAction answer;
    private boolean isAbandoned;
    private boolean isAnswered;

    /** {@code fetchShare} is null unless the request is a Fetch. */
    ResponseSlot(ConnectionMemory memory, FetchMemory.@Nullable Share fetchShare) {
        this.memory = memory;
        this.fetchShare = fetchShare;
    }

    /** Only for a Fetch. */
    FetchMemory.Share fetchShare() {
        return Objects.requireNonNull(fetchShare);
    }

    /** Stores the handler's answer, or drops it if there already is one or the connection has closed. */
    synchronized void put(ResponseAction given) {
        boolean isWanted = answer == null && !isAbandoned;
        if (!isAnswered) {
            isAnswered = true;
            hold(
                    isWanted && given instanceof ResponseAction.Send send
                            ? send.frame().readableBytes()
                            : 0);
        }
        if (isWanted) {
            answer = given;
        } else {
            if (given instanceof ResponseAction.Send send) {
                // Here and not on the event loop, which may be gone.
                send.frame().release();
            }
            answer = answer == null ? ResponseAction.NOTHING : answer;
        }
    }

    /** Null while there is no answer. The caller owns a response's frame, and must {@link #release} its memory. */
    synchronized @Nullable ResponseAction take() {
        ResponseAction taken = answer;
        if (taken != null) {
            answer = ResponseAction.NOTHING;
        }
        return taken;
    }

    /**
     * Drops any answer, because the connection has closed. Returns true if the handler is still at work and can be
     * interrupted, in which case its answer is no longer waited for.
     */
    synchronized boolean abandon() {
        isAbandoned = true;
        if (answer != null) {
            if (answer instanceof ResponseAction.Send send) {
                release(send.frame().readableBytes());
                send.frame().release();
            }
            answer = ResponseAction.NOTHING;
            return false;
        }
        if (interruptions.isEmpty()) {
            return false;
        }
        answer = ResponseAction.NOTHING;
        return true;
    }

    /** See {@link Exchange#onInterrupt}. */
    synchronized void addInterruption(Runnable stopWaiting) {
        interruptions.add(stopWaiting);
    }

    /** Removes the interruptions, and returns them unless the handler has answered. */
    synchronized List<Runnable> takeInterruptions() {
        List<Runnable> due = isAnswered ? List.of() : List.copyOf(interruptions);
        interruptions.clear();
        return due;
    }

    /** Releases the response's memory, once it has been sent or dropped. */
    void release(int bytes) {
        if (fetchShare == null) {
            memory.take(-bytes);
        } else {
            fetchShare.holdResponse(0);
        }
    }

    private void hold(int bytes) {
        if (fetchShare == null) {
            memory.take(bytes);
        } else {
            fetchShare.holdResponse(bytes);
        }
    }
}
