package io.tideline.log.store;

import static io.tideline.log.store.Specimen.STORE;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An input is harm to the journal, as {@link DamagedStore} reads it. */
public class JournalFuzzTest {
    /** The generation and the offset, by which a frame is known. */
    private static final int MARK_BYTES = 2 * Long.BYTES;

    public static void fuzzerTestOneInput(byte[] input) {
        DamagedStore store = new DamagedStore(List.of(Specimen.JOURNAL), input);
        byte[] written = STORE.disk.bytesOf(Specimen.JOURNAL);
        byte[] found = store.damaged.exists(Specimen.JOURNAL) ? store.damaged.bytesOf(Specimen.JOURNAL) : new byte[0];
        boolean isShort = found.length < written.length;
        List<Specimen.Frame> lost = STORE.frames.stream()
                .dropWhile(frame -> !isShort && agree(written, found, frame.start(), frame.bytes()))
                .toList();

        // A bad frame with no trace of a successor cannot be told from one that a crash tore.
        boolean isKnownLoss =
                isShort || lost.stream().skip(1).anyMatch(frame -> agree(written, found, frame.start(), MARK_BYTES));
        assertThat(store.node.lostRecords).as("loss reported").isEqualTo(isKnownLoss);
        int failedReads =
                store.failedReads(lost.isEmpty() ? STORE.logs : lost.get(0).before());
        if (STORE.frames.size() - lost.size() >= STORE.firstFrameAfterRemovals) {
            assertThat(failedReads).isZero();
        }
        store.assertStillWorks();
    }

    @Test
    void replayKeepsEveryFrameBeforeTheDamageAndReportsALossUnlessItLooksTorn() {
        DamagedStore.forSeededInputs(JournalFuzzTest::fuzzerTestOneInput);
    }

    private static boolean agree(byte[] written, byte[] found, int start, int bytes) {
        return IntStream.range(start, start + bytes)
                .map(at -> at % written.length)
                .allMatch(at -> written[at] == found[at]);
    }
}
