package io.tideline.broker.listener;

import io.tideline.broker.config.ListenerLimits;
import java.util.ArrayDeque;
import java.util.Queue;

/**
 * One connection's requests that have started and whose answers have not been taken, oldest first, and the rule for which
 * may overlap. Consecutive Produce requests do, a LeaveGroup starts while a JoinGroup or SyncGroup waits, and any other
 * request runs alone. Owned by the connection's event loop.
 */
final class RequestPipeline {
    private final ConnectionQuotas connectionQuotas;
    private final Queue<InFlightRequest<?, ?>> requests = new ArrayDeque<>();

    RequestPipeline(ConnectionQuotas connectionQuotas) {
        this.connectionQuotas = connectionQuotas;
    }

    boolean isEmpty() {
        return requests.isEmpty();
    }

    /** The request whose answer is next. There must be one. */
    InFlightRequest<?, ?> oldest() {
        return requests.element();
    }

    InFlightRequest<?, ?> removeOldest() {
        return requests.remove();
    }

    void add(InFlightRequest<?, ?> request) {
        requests.add(request);
    }

    void abandonAll() {
        requests.forEach(InFlightRequest::abandon);
    }

    /** Whether a request may start now, beside those that have. */
    boolean hasRoomFor(InFlightRequest<?, ?> request) {
        if (requests.isEmpty() || (requests.size() == 1 && request.cancels(oldest()))) {
            return true;
        }
        if (!request.isProduce()
                || !oldest().isProduce()
                || requests.size() >= ListenerLimits.MAX_OVERLAPPING_PRODUCES
                || connectionQuotas.isTight()) {
            return false;
        }
        long heldBytes = 0;
        for (InFlightRequest<?, ?> earlier : requests) {
            if (earlier.holdsLaterRequests()) {
                return false;
            }
            heldBytes += earlier.heldBytes();
        }
        return heldBytes < ListenerLimits.MAX_HELD_PRODUCE_BYTES;
    }
}
