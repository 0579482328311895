package io.tideline.broker.peer;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs why connections cannot be made, once a minute for each other end, however often it dials. For any thread. */
final class Complaints {
    private static final Logger LOG = LoggerFactory.getLogger(Complaints.class);
    private static final long QUIET_NANOS = TimeUnit.MINUTES.toNanos(1);
    static final int MAX_OTHER_ENDS = 32;
    private static final int MAX_REASON_CHARS = 300;

    private final Map<String, Long> madeNanos = new HashMap<>();

    /** Returns whether it was logged. */
    synchronized boolean about(String otherEnd, String why, long nowNanos) {
        madeNanos.values().removeIf(made -> nowNanos - made >= QUIET_NANOS);
        if (madeNanos.size() >= MAX_OTHER_ENDS || madeNanos.putIfAbsent(otherEnd, nowNanos) != null) {
            return false;
        }
        // The reason may quote a stranger's certificate.
        String shown =
                why.substring(0, Math.min(why.length(), MAX_REASON_CHARS)).replaceAll("\\p{Cc}", " ");
        LOG.warn("No peer connection {}: {}", otherEnd, shown);
        return true;
    }
}
