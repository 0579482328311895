package io.tideline.broker.listener;

import io.netty.channel.Channel;
import io.netty.util.concurrent.Ticker;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs why connections are closed, but so that clients cannot fill the disk with it. For any thread. */
final class Complaints {
    private static final Logger LOG = LoggerFactory.getLogger(Connection.class);
    private static final int LINES_IN_A_PERIOD = 50;
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(10);

    private final Ticker ticker;
    private long periodStartNanos;
    private long lines;

    Complaints(Ticker ticker) {
        this.ticker = ticker;
        this.periodStartNanos = ticker.nanoTime();
    }

    synchronized void closing(Channel channel, String details) {
        if (ticker.nanoTime() - periodStartNanos >= PERIOD_NANOS) {
            periodStartNanos = ticker.nanoTime();
            lines = 0;
        }
        if (++lines <= LINES_IN_A_PERIOD) {
            LOG.warn("Closing the connection from {}{}", channel.remoteAddress(), details);
        } else if (lines == LINES_IN_A_PERIOD + 1) {
            LOG.warn(
                    "Too many connections are being closed to log each. The metric tideline_listener_closed_total counts them.");
        }
    }
}
