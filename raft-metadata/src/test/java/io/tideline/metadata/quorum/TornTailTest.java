package io.tideline.metadata.quorum;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.StateMachineLogEntryProto;
import org.apache.ratis.server.raftlog.segmented.SegmentedRaftLogOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Works on segments that Ratis's own writer made, so that a change in its format shows here. */
class TornTailTest {
    private static final int ENTRY_BYTES = 1500;

    @TempDir
    Path folder;

    private Path segment;
    private byte[] whole;
    private int lastEntryAt;

    @BeforeEach
    void writeThreeEntries() throws IOException {
        segment = folder.resolve("log_inprogress_0");
        lastEntryAt = write(2).length;
        whole = write(3);
    }

    @Test
    void intactSegmentKeepsItsPadding() throws IOException {
        byte[] padded = Arrays.copyOf(whole, 16_384);

        assertThat(afterCut(padded)).isEqualTo(padded);
    }

    @Test
    void lastEntryIsDroppedWhereverItsWriteStopped() throws IOException {
        for (int written = lastEntryAt + 1; written < whole.length; written += 53) {
            byte[] stopped = Arrays.copyOf(whole, written);

            assertThat(afterCut(stopped)).hasSize(lastEntryAt);
            assertThat(afterCut(Arrays.copyOf(stopped, 16_384))).hasSize(lastEntryAt);
        }
    }

    @Test
    void lastEntryIsDroppedWhenItsSectorsLandedOutOfOrder() throws IOException {
        Arrays.fill(whole, lastEntryAt, 4096, (byte) 0);

        assertThat(afterCut(Arrays.copyOf(whole, 16_384))).hasSize(lastEntryAt);
    }

    @Test
    void zerosAheadOfAnIntactEntryAreDamage() {
        Arrays.fill(whole, 512, 1024, (byte) 0);

        assertThatThrownBy(() -> afterCut(whole)).hasMessageContaining("damaged at byte 8");
    }

    @Test
    void flippedBitInAFullyWrittenLastEntryIsDamage() {
        whole[lastEntryAt + 700] ^= 4;

        assertThatThrownBy(() -> afterCut(Arrays.copyOf(whole, 16_384)))
                .hasMessageContaining("damaged at byte " + lastEntryAt);
    }

    private byte[] afterCut(byte[] content) throws IOException {
        Files.write(segment, content);
        TornTail.cut(segment);
        return Files.readAllBytes(segment);
    }

    private byte[] write(int entries) throws IOException {
        Random random = new Random(3);
        try (var out = new SegmentedRaftLogOutputStream(
                segment.toFile(), false, 1 << 20, 16_384, ByteBuffer.allocateDirect(4096))) {
            for (int index = 0; index < entries; index++) {
                byte[] data = new byte[ENTRY_BYTES];
                random.nextBytes(data);
                out.write(LogEntryProto.newBuilder()
                        .setTerm(1)
                        .setIndex(index)
                        .setStateMachineLogEntry(StateMachineLogEntryProto.newBuilder()
                                .setLogData(UnsafeByteOperations.unsafeWrap(data)))
                        .build());
            }
        }
        return Files.readAllBytes(segment);
    }
}
