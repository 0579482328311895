package io.tideline.log.store;

import static io.tideline.log.store.Specimen.STORE;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** An input is harm to one log's segments and indexes, as {@link DamagedStore} reads it. */
public class SegmentFuzzTest {
    private static final List<Path> SEGMENTS = STORE.disk.files(".log");
    private static final List<Path> FILES = Stream.concat(SEGMENTS.stream(), STORE.disk.files(".index").stream())
            .toList();

    public static void fuzzerTestOneInput(byte[] input) {
        DamagedStore store = new DamagedStore(FILES, input);
        assertThat(store.node.lostRecords).isFalse();

        if (store.failedReads(STORE.logs) > 0) {
            boolean foundDamage = inspectSuspects(store);
            assertThat(store.failedReads(STORE.logs) > 0)
                    .as("reads fail after inspection")
                    .isEqualTo(foundDamage);
            assertThat(foundDamage && SEGMENTS.stream().allMatch(store::isIntact))
                    .as("an index cost records")
                    .isFalse();
        }
        store.assertStillWorks();
    }

    @Test
    void readGivesWhatWasWrittenOrFailsForDamageThatAnInspectionFinds() {
        DamagedStore.forSeededInputs(SegmentFuzzTest::fuzzerTestOneInput);
    }

    private static boolean inspectSuspects(DamagedStore store) {
        List<SegmentVerification> suspects = new ArrayList<>();
        store.node.store.onSuspect(suspects::add);
        boolean foundDamage = false;
        for (SegmentVerification suspect : List.copyOf(suspects)) {
            SegmentVerification.Finding finding;
            do {
                finding = store.node.await((then, otherwise) -> suspect.step(then));
            } while (finding == SegmentVerification.Finding.GOOD_SO_FAR);
            foundDamage |= finding == SegmentVerification.Finding.DAMAGED;
        }
        return foundDamage;
    }
}
