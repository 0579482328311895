package io.tideline.broker.partition;

import io.tideline.protocol.ProducerIdLayout;
import java.time.InstantSource;
import java.util.random.RandomGenerator;

/**
 * Issues one process's producer ids without asking the controller. The node epoch keeps them distinct from every other
 * process's. A restore from backup can repeat epochs, and then the time keeps them distinct. Safe for any thread.
 */
final class ProducerIdIssuer {
    private final String clusterId;
    private final long nodeEpoch;
    private final InstantSource clock;

    /** Starts at random, so that even a restored node whose clock has been set back is unlikely to repeat an id. */
    private int counter;

    private long second;
    private int issuedInSecond;

    ProducerIdIssuer(String clusterId, long nodeEpoch, InstantSource clock, RandomGenerator random) {
        this.clusterId = clusterId;
        this.nodeEpoch = nodeEpoch;
        this.clock = clock;
        this.counter = random.nextInt();
    }

    synchronized long next() {
        // The second never goes back, and moves ahead of the clock when its ids are used up.
        long due = Math.max(
                clock.millis() / 1000, issuedInSecond == ProducerIdLayout.IDS_PER_SECOND ? second + 1 : second);
        issuedInSecond = due == second ? issuedInSecond + 1 : 1;
        second = due;
        return ProducerIdLayout.of(second, clusterId, nodeEpoch, counter++);
    }
}
