package io.tideline.broker.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.tideline.log.format.Stored;
import io.tideline.log.replication.LeadershipProbe;
import io.tideline.log.replication.LogBoundsUpdate;
import io.tideline.log.replication.RepairMessage;
import io.tideline.log.replication.ToFollower;
import io.tideline.log.replication.ToLeader;
import io.tideline.log.state.EpochEnd;
import io.tideline.log.state.LogBounds;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.MalformedException;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class ReplicationCodecTest {
    private static final ByteBufAllocator ALLOCATOR = new UnpooledByteBufAllocator(false, true);
    private static final PartitionId PARTITION = new PartitionId(new UUID(-1, 2), 3);

    @Test
    void whatAFollowerSendsArrivesAsItWasAndNeverCutShort() {
        for (ToLeader message : List.of(
                new ToLeader.Subscribe(PARTITION, 4, 5, 1L << 40, EpochEnd.NO_EPOCH, new LogBounds(1, 2, 3)),
                new ToLeader.StartWanted(PARTITION),
                new ToLeader.Durable(PARTITION, 4, 1L << 41),
                new ToLeader.Grant(1 << 20),
                new ToLeader.Space(true),
                new ToLeader.Superseded(PARTITION, 4, -1))) {
            ByteBuf frame = frameOf(ReplicationCodec.encodeToLeader(message, ALLOCATOR, ClusterVersion.NEWEST));

            assertThat(ReplicationCodec.decodeToLeader(frame.slice())).isEqualTo(message);
            assertThatThrownBy(() -> ReplicationCodec.decodeToLeader(
                            frame.slice(frame.readerIndex(), frame.readableBytes() - 1)))
                    .isInstanceOf(MalformedException.class);
            assertThatThrownBy(() -> ReplicationCodec.decodeToFollower(frame)).isInstanceOf(MalformedException.class);
        }
    }

    @Test
    void whatALeaderSendsArrivesAsItWas() {
        for (ToFollower message : List.of(
                new ToFollower.Batches(PARTITION, 4, 1L << 40, 1L << 41, Unpooled.wrappedBuffer(new byte[] {1, 2, 3})),
                new ToFollower.Batches(PARTITION, 4, 6, ToFollower.Batches.UNDATED, Unpooled.EMPTY_BUFFER),
                new ToFollower.Rebuild(
                        PARTITION, 4, Stored.Log.newBuilder().setEndOffset(9).build()),
                new ToFollower.Start(PARTITION, 1L << 42),
                new ToFollower.Diverged(PARTITION, 4, new EpochEnd(2, 1L << 41), 3))) {
            assertThat(ReplicationCodec.decodeToFollower(
                            frameOf(ReplicationCodec.encodeToFollower(message, ALLOCATOR, ClusterVersion.NEWEST))))
                    .isEqualTo(message);
        }
    }

    @Test
    void boundsAndRollsGoEitherWay() {
        assertGoesEitherWay(new LogBoundsUpdate(PARTITION, 4, new LogBounds(5, 6, 7)));
        assertGoesEitherWay(new LeadershipProbe(PARTITION, 4, 8));
    }

    private static <M extends ToLeader & ToFollower> void assertGoesEitherWay(M message) {

        assertThat(ReplicationCodec.decodeToLeader(
                        frameOf(ReplicationCodec.encodeToLeader(message, ALLOCATOR, ClusterVersion.NEWEST))))
                .isEqualTo(message);
        assertThat(ReplicationCodec.decodeToFollower(
                        frameOf(ReplicationCodec.encodeToFollower(message, ALLOCATOR, ClusterVersion.NEWEST))))
                .isEqualTo(message);
    }

    @Test
    void aNegativeOffsetIsRefused() {
        ByteBuf frame = frameOf(ReplicationCodec.encodeToLeader(
                new ToLeader.Durable(PARTITION, 4, -1), ALLOCATOR, ClusterVersion.NEWEST));

        assertThatThrownBy(() -> ReplicationCodec.decodeToLeader(frame)).isInstanceOf(MalformedException.class);
    }

    @Test
    void repairsGoBothWays() {
        for (RepairMessage message : List.of(
                new RepairMessage.Wanted(PARTITION, 1L << 40, 7, true),
                new RepairMessage.Copy(PARTITION, 7, Unpooled.wrappedBuffer(new byte[] {1, 2})))) {
            assertThat(ReplicationCodec.decodeToFollower(
                            frameOf(ReplicationCodec.encodeToFollower(message, ALLOCATOR, ClusterVersion.NEWEST))))
                    .isEqualTo(message);
            assertThat(ReplicationCodec.decodeToLeader(
                            frameOf(ReplicationCodec.encodeToLeader(message, ALLOCATOR, ClusterVersion.NEWEST))))
                    .isEqualTo(message);
        }
    }

    private static ByteBuf frameOf(List<ByteBuf> parts) {
        ByteBuf frame = Unpooled.copiedBuffer(parts.toArray(ByteBuf[]::new));
        assertThat(frame.readInt()).isEqualTo(frame.readableBytes());
        return frame;
    }
}
