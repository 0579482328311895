package io.tideline.broker.partition;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CleanerPacerTest {
    private long nanos;

    @ParameterizedTest
    @CsvSource({"2, true, 300", "2, false, 100", "8, true, 100"})
    void aCleanerRestsOnlyBesideWritesOnASmallMachine(int cores, boolean writing, long millisFor100) {
        CleanerPacer pacer = new CleanerPacer(cores, () -> nanos, rest -> nanos += rest);
        pacer.pause();

        for (int millis = 0; millis < 100; millis++) {
            nanos += 1_000_000;
            if (writing) {
                pacer.watching(Runnable::run).execute(() -> {});
            }
            pacer.pause();
        }

        assertThat(nanos / 1_000_000).isEqualTo(millisFor100);
    }
}
