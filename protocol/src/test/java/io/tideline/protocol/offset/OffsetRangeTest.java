package io.tideline.protocol.offset;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class OffsetRangeTest {
    private final OffsetRange range = new OffsetRange(100, 250);

    @Test
    void lagIsWhatIsLeftToRead() {
        assertThat(range.lagOf(OptionalLong.of(200))).isEqualTo(50);
        assertThat(range.lagOf(OptionalLong.of(7))).isEqualTo(150);
        assertThat(range.lagOf(OptionalLong.empty())).isEqualTo(150);
        assertThat(range.lagOf(OptionalLong.of(300))).isZero();
    }

    @Test
    void aStartThatWasReadAfterTheEndAndHasPassedItGivesNoNegativeLag() {
        assertThat(new OffsetRange(260, 250).lagOf(OptionalLong.empty())).isZero();
    }

    @Test
    void aResetStaysWithinThePartition() {
        assertThat(range.nearest(7)).isEqualTo(100);
        assertThat(range.nearest(200)).isEqualTo(200);
        assertThat(range.nearest(300)).isEqualTo(250);
    }
}
