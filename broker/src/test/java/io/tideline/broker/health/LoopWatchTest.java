package io.tideline.broker.health;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class LoopWatchTest {
    private final List<Runnable> queued = new ArrayList<>();
    private final SimpleMeterRegistry meters = new SimpleMeterRegistry();
    private final LoopWatch watch = new LoopWatch("partitions", queued::add, meters);

    @Test
    void aLoopThatRunsNothingForThirtySecondsIsStuckUntilItRunsAgain() {
        LongStream.range(0, 30_000 / LoopWatch.PROBE_MILLIS).forEach(probe -> watch.probe());
        assertThat(watch.whyStuck()).isEmpty();

        watch.probe();
        assertThat(watch.whyStuck()).hasValue("the partitions loop has run nothing for 30 seconds");
        assertThat(queued).hasSize(1);

        queued.get(0).run();
        assertThat(watch.whyStuck()).isEmpty();
        assertThat(meters.get("tideline.loop.delay").timer().count()).isOne();
    }
}
