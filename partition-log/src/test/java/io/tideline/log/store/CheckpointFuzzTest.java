package io.tideline.log.store;

import static io.tideline.log.store.Specimen.STORE;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.log.fake.MemoryDisk;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An input is harm to the copies of the checkpoint, as {@link DamagedStore} reads it. */
public class CheckpointFuzzTest {
    private static final List<Path> COPIES = new CheckpointFile(STORE.disk, MemoryDisk.ROOT).copies();

    public static void fuzzerTestOneInput(byte[] input) {
        DamagedStore store = new DamagedStore(COPIES, input);
        boolean hasGoodCopy = COPIES.stream().anyMatch(store::isIntact);

        assertThat(store.node.lostRecords).as("loss reported").isEqualTo(!hasGoodCopy);
        assertThat(store.failedReads(hasGoodCopy ? STORE.logs : Map.of())).isZero();
        assertThat(store.node.store.hasQuarantine()).isEqualTo(!hasGoodCopy);
        assertThat(store.disk.files(".log"))
                .hasSizeGreaterThanOrEqualTo(STORE.disk.files(".log").size());
        store.assertStillWorks();
    }

    @Test
    void oneGoodCopyKeepsEverythingAndWithoutOneTheLossIsReported() {
        DamagedStore.forSeededInputs(CheckpointFuzzTest::fuzzerTestOneInput);
    }
}
