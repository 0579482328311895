package io.tideline.broker.replication;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.tideline.broker.upgrade.SchemaSamples;
import io.tideline.coordinator.golden.Samples;
import io.tideline.log.format.Stored;
import io.tideline.log.replication.LeadershipProbe;
import io.tideline.log.replication.LogBoundsUpdate;
import io.tideline.log.replication.PeerRequest;
import io.tideline.log.replication.RepairMessage;
import io.tideline.log.replication.ToFollower;
import io.tideline.log.replication.ToLeader;
import io.tideline.log.state.EpochEnd;
import io.tideline.log.state.LogBounds;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.peer.PeerApi;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.version.Feature;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** One replication frame of each type that a cluster version has. */
public final class FrameSamples {
    private static final ByteBufAllocator HEAP = new UnpooledByteBufAllocator(false, true);
    private static final PartitionId PARTITION = new PartitionId(new UUID(1, 2), 3);
    private static final LogBounds BOUNDS = new LogBounds(5, 6, 7);

    private FrameSamples() {}

    public static void of(ClusterVersion version, Samples samples) {
        List<List<ByteBuf>> frames = new ArrayList<>();
        Stream.<ToLeader>of(
                        new ToLeader.Subscribe(PARTITION, 4, 8, 9, 10, BOUNDS),
                        new ToLeader.Durable(PARTITION, 4, 8),
                        new ToLeader.Grant(8),
                        new ToLeader.Space(true),
                        new ToLeader.Superseded(PARTITION, 4, 8),
                        new ToLeader.StartWanted(PARTITION),
                        new LogBoundsUpdate(PARTITION, 4, BOUNDS),
                        new LeadershipProbe(PARTITION, 4, 8),
                        new PeerRequest(8, ByteString.copyFromUtf8("question")),
                        new RepairMessage.Wanted(PARTITION, 8, 9, true))
                .forEach(message -> frames.add(ReplicationCodec.encodeToLeader(message, HEAP, version)));
        Stream.<ToFollower>of(
                        new ToFollower.Batches(PARTITION, 4, 8, 9, records()),
                        new ToFollower.Diverged(PARTITION, 4, new EpochEnd(8, 9), 10),
                        new ToFollower.Rebuild(PARTITION, 4, SchemaSamples.filled(Stored.Log.getDefaultInstance())),
                        new ToFollower.Start(PARTITION, 8),
                        new LogBoundsUpdate(PARTITION, 4, BOUNDS),
                        new LeadershipProbe(PARTITION, 4, 8),
                        new PeerRequest(8, ByteString.copyFromUtf8("answer")),
                        new RepairMessage.Copy(PARTITION, 8, records()))
                .forEach(message -> frames.add(ReplicationCodec.encodeToFollower(message, HEAP, version)));
        if (version.has(Feature.REPLICATED_WRITE_TIMES)) {
            frames.add(ReplicationCodec.encodeToFollower(
                    new ToFollower.Batches(PARTITION, 4, 8, ToFollower.Batches.UNDATED, records()), HEAP, version));
        }
        frames.add(List.of(ReplicationCodec.ping(HEAP)));

        frames.forEach(
                parts -> samples.add("type-" + typeOf(parts), Unpooled.wrappedBuffer(parts.toArray(ByteBuf[]::new))));
        assertThat(frames.stream().map(FrameSamples::typeOf))
                .as("the types of frame that have a sample")
                .containsAll(Stream.of(FrameType.values())
                        .filter(type -> version.isAtLeast(type.since))
                        .map(type -> type.code)
                        .toList());
        boolean copiesProducers = version.has(Feature.COPIED_PRODUCERS);
        Stream.of(PeerApi.values())
                .filter(api -> version.isAtLeast(api.since()))
                .map(PeerApi::subject)
                .distinct()
                .forEach(subject -> samples.addWord("errand-subject", subject));
        if (copiesProducers) {
            samples.add(
                    "producers-wanted",
                    SchemaSamples.filled(Stored.ProducersWanted.getDefaultInstance())
                            .toByteString());
            samples.add(
                    "producer-page",
                    SchemaSamples.filled(Stored.ProducerPage.getDefaultInstance())
                            .toByteString());
            samples.add(
                    "lost-producers-wanted",
                    SchemaSamples.filled(Stored.LostProducersWanted.getDefaultInstance())
                            .toByteString());
            samples.add(
                    "lost-producers-page",
                    Stored.LostProducersAnswer.newBuilder()
                            .setPage(Stored.ProducerPage.getDefaultInstance())
                            .build()
                            .toByteString());
            samples.add(
                    "lost-producers-lacks",
                    Stored.LostProducersAnswer.newBuilder()
                            .setLacks(true)
                            .build()
                            .toByteString());
        }
    }

    private static byte typeOf(List<ByteBuf> parts) {
        return parts.get(0).getByte(Integer.BYTES);
    }

    private static ByteBuf records() {
        return Unpooled.copiedBuffer("records", StandardCharsets.US_ASCII);
    }
}
