package io.tideline.broker.listener;

import io.tideline.metadata.access.QuotaKind;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.wire.RequestHeader;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One request's charges against its client's quotas, its own delay, and the throttle time for its response. Safe for
 * any thread.
 */
final class QuotaCharges {

    /** The first version of each API that can be refused for the mutation quota. Older versions are delayed instead. */
    private static final Map<Short, Integer> FIRST_REFUSABLE =
            Map.of(Apis.CREATE_TOPICS.key(), 6, Apis.CREATE_PARTITIONS.key(), 3, Apis.DELETE_TOPICS.key(), 5);

    private final ClientThrottle throttle;
    private final @Nullable String clientId;
    private final @Nullable QuotaKind waitsFor;
    private final boolean isTimed;
    private final boolean isRefusable;

    /** False for Metadata: a producer that got a throttle time there would stop sending to all of its topics. */
    private final boolean isToldOfMutations;

    private volatile int throttleTimeMillis;
    private long startsByNanos = Long.MAX_VALUE;

    /** A client has no quotas until it has logged in. */
    QuotaCharges(ClientThrottle throttle, RequestHeader header, boolean isLoggedIn) {
        short key = header.apiKey();
        this.throttle = throttle;
        this.clientId = header.clientId();
        this.isTimed = isLoggedIn && throttle.limits(QuotaKind.REQUEST_TIME, clientId);
        this.isRefusable = header.apiVersion() >= FIRST_REFUSABLE.getOrDefault(key, 0);
        this.isToldOfMutations = FIRST_REFUSABLE.containsKey(key);
        if (key == Apis.PRODUCE.key()) {
            this.waitsFor = QuotaKind.PRODUCE;
        } else if (key == Apis.FETCH.key()) {
            this.waitsFor = QuotaKind.FETCH;
        } else {
            this.waitsFor = FIRST_REFUSABLE.containsKey(key) && !isRefusable ? QuotaKind.MUTATIONS : null;
        }
    }

    /**
     * How long the request must still wait. What others spend after the first call does not extend that. Only for the
     * event loop.
     */
    long waitNanos(long nowNanos) {
        long debtNanos = Math.max(
                waitsFor == null ? 0 : throttle.debtNanos(waitsFor, clientId),
                isTimed ? throttle.debtNanos(QuotaKind.REQUEST_TIME, clientId) : 0);
        startsByNanos = Math.min(startsByNanos, nowNanos + debtNanos);
        return Math.max(0, startsByNanos - nowNanos);
    }

    void spend(QuotaKind kind, long amount) {
        int millis = throttle.spend(kind, clientId, amount);
        if (millis > 0) {
            tell(millis);
        }
    }

    void spendTime(long nanos) {
        if (isTimed) {
            spend(QuotaKind.REQUEST_TIME, nanos);
        }
    }

    /** See {@link Exchange#admitMutations}. */
    boolean admitMutations(int partitions) {
        boolean isAdmitted = !isRefusable || throttle.debtNanos(QuotaKind.MUTATIONS, clientId) == 0;
        int millis = throttle.spend(QuotaKind.MUTATIONS, clientId, isAdmitted ? partitions : 0);
        if (isToldOfMutations) {
            tell(millis);
        }
        return isAdmitted;
    }

    void refundMutations(int partitions) {
        throttle.spend(QuotaKind.MUTATIONS, clientId, -partitions);
    }

    /** The throttle time for its response. */
    int throttleTimeMillis() {
        return throttleTimeMillis;
    }

    private synchronized void tell(int millis) {
        throttleTimeMillis = Math.max(throttleTimeMillis, millis);
    }
}
