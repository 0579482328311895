package io.tideline.benchmarks.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.harness.history.Acknowledgement;
import io.tideline.harness.history.Entry;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class FailoverTest {
    @Test
    void busyPartitionDoesNotHideASilentOne() {
        List<Acknowledgement> history = List.of(at(0, 90), at(1, 95), at(1, 200), at(1, 300), at(0, 400), at(1, 405));

        assertThat(Failover.longestPause(history, 100)).isEqualTo(Duration.ofNanos(310));
    }

    @Test
    void gapThatEndedBeforeTheKillDoesNotCount() {
        assertThat(Failover.longestPause(List.of(at(0, 0), at(0, 990), at(0, 1020)), 1000))
                .isEqualTo(Duration.ofNanos(30));
    }

    @Test
    void acknowledgementInFlightAtTheKillDoesNotEndThePause() {
        assertThat(Failover.longestPause(List.of(at(0, 90), at(0, 101), at(0, 901)), 100))
                .isEqualTo(Duration.ofNanos(800));
    }

    @Test
    void partitionThatNeverRecoversIsNoShortPause() {
        assertThatThrownBy(() -> Failover.longestPause(List.of(at(0, 90), at(1, 95), at(1, 105)), 100))
                .hasMessageContaining("nothing after the kill");
    }

    private static Acknowledgement at(int partition, long nanos) {
        return new Acknowledgement(new Entry(partition, 0, 0, 0), nanos);
    }
}
