package io.tideline.broker.replication;

import static io.tideline.broker.replication.FrameType.BATCHES;
import static io.tideline.broker.replication.FrameType.COPY;
import static io.tideline.broker.replication.FrameType.DATED_BATCHES;
import static io.tideline.broker.replication.FrameType.DIVERGED;
import static io.tideline.broker.replication.FrameType.DURABLE;
import static io.tideline.broker.replication.FrameType.GRANT;
import static io.tideline.broker.replication.FrameType.LEADERSHIP_PROBE;
import static io.tideline.broker.replication.FrameType.PEER_REQUEST;
import static io.tideline.broker.replication.FrameType.PING;
import static io.tideline.broker.replication.FrameType.REBUILD;
import static io.tideline.broker.replication.FrameType.SPACE;
import static io.tideline.broker.replication.FrameType.START;
import static io.tideline.broker.replication.FrameType.START_WANTED;
import static io.tideline.broker.replication.FrameType.SUBSCRIBE;
import static io.tideline.broker.replication.FrameType.SUPERSEDED;
import static io.tideline.broker.replication.FrameType.TRIMMED;
import static io.tideline.broker.replication.FrameType.WANTED;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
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
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.version.Feature;
import io.tideline.protocol.wire.MalformedException;
import java.util.List;
import java.util.UUID;

/**
 * Replication messages as frames: a length, a type byte, and the message's fields in order at fixed width. Record bytes
 * follow their header as they are, and are neither copied nor parsed here.
 */
final class ReplicationCodec {
    private static final int MAX_HEADER_BYTES = 128;

    /** A batch fits in a client's request, and no node takes a larger request than 100 MiB. */
    static final int MAX_FRAME_BYTES = (100 << 20) + MAX_HEADER_BYTES;

    private ReplicationCodec() {}

    static List<ByteBuf> encodeToLeader(ToLeader message, ByteBufAllocator allocator, ClusterVersion version) {
        if (message instanceof RepairMessage repair) {
            return encode(repair, allocator, version);
        }
        ByteBuf out = startFrame(allocator);
        if (message instanceof ToLeader.Subscribe subscribe) {
            address(out, SUBSCRIBE, subscribe.partition(), subscribe.leaderEpoch())
                    .writeLong(subscribe.metadataVersion())
                    .writeLong(subscribe.endOffset())
                    .writeInt(subscribe.lastEpoch());
            write(out, subscribe.bounds());
        } else if (message instanceof LogBoundsUpdate update) {
            write(address(out, TRIMMED, update.partition(), update.leaderEpoch()), update.bounds());
        } else if (message instanceof LeadershipProbe probe) {
            address(out, LEADERSHIP_PROBE, probe.partition(), probe.leaderEpoch())
                    .writeLong(probe.number());
        } else if (message instanceof ToLeader.StartWanted question) {
            address(out, START_WANTED, question.partition());
        } else if (message instanceof ToLeader.Durable durable) {
            address(out, DURABLE, durable.partition(), durable.leaderEpoch()).writeLong(durable.offset());
        } else if (message instanceof PeerRequest request) {
            write(out, request);
        } else if (message instanceof ToLeader.Grant grant) {
            out.writeByte(GRANT.code).writeInt(grant.bytes());
        } else if (message instanceof ToLeader.Space space) {
            out.writeByte(SPACE.code).writeBoolean(space.full());
        } else if (message instanceof ToLeader.Superseded news) {
            address(out, SUPERSEDED, news.partition(), news.leaderEpoch()).writeInt(news.leader());
        }
        return List.of(endFrame(out, 0, version));
    }

    static List<ByteBuf> encodeToFollower(ToFollower message, ByteBufAllocator allocator, ClusterVersion version) {
        if (message instanceof RepairMessage repair) {
            return encode(repair, allocator, version);
        }
        ByteBuf out = startFrame(allocator);
        if (message instanceof ToFollower.Batches batches) {
            boolean isDated = version.has(Feature.REPLICATED_WRITE_TIMES)
                    && batches.writtenMillis() != ToFollower.Batches.UNDATED;
            address(out, isDated ? DATED_BATCHES : BATCHES, batches.partition(), batches.leaderEpoch())
                    .writeLong(batches.highWatermark());
            if (isDated) {
                out.writeLong(batches.writtenMillis());
            }
            return List.of(endFrame(out, batches.bytes().readableBytes(), version), batches.bytes());
        } else if (message instanceof ToFollower.Diverged diverged) {
            address(out, DIVERGED, diverged.partition(), diverged.leaderEpoch())
                    .writeInt(diverged.nearest().epoch())
                    .writeLong(diverged.nearest().endOffset())
                    .writeInt(diverged.nextEpoch());
        } else if (message instanceof LogBoundsUpdate update) {
            write(address(out, TRIMMED, update.partition(), update.leaderEpoch()), update.bounds());
        } else if (message instanceof LeadershipProbe probe) {
            address(out, LEADERSHIP_PROBE, probe.partition(), probe.leaderEpoch())
                    .writeLong(probe.number());
        } else if (message instanceof ToFollower.Rebuild rebuild) {
            address(out, REBUILD, rebuild.partition(), rebuild.leaderEpoch())
                    .writeBytes(at(version, rebuild.empty()).toByteArray());
        } else if (message instanceof PeerRequest request) {
            write(out, request);
        } else if (message instanceof ToFollower.Start start) {
            address(out, START, start.partition()).writeLong(start.offset());
        }
        return List.of(endFrame(out, 0, version));
    }

    /** A keep-alive frame, for either direction. */
    static ByteBuf ping(ByteBufAllocator allocator) {
        return endFrame(startFrame(allocator).writeByte(PING.code), 0, ClusterVersion.OLDEST);
    }

    static boolean isPing(ByteBuf frame) {
        return frame.getByte(frame.readerIndex()) == PING.code;
    }

    static ToLeader decodeToLeader(ByteBuf in) {
        try {
            FrameType type = FrameType.of(in.readByte());
            return switch (type) {
                case SUBSCRIBE ->
                    new ToLeader.Subscribe(
                            partition(in), in.readInt(), in.readLong(), offset(in), in.readInt(), bounds(in));
                case DURABLE -> new ToLeader.Durable(partition(in), in.readInt(), offset(in));
                case TRIMMED -> new LogBoundsUpdate(partition(in), in.readInt(), bounds(in));
                case LEADERSHIP_PROBE -> new LeadershipProbe(partition(in), in.readInt(), in.readLong());
                case START_WANTED -> new ToLeader.StartWanted(partition(in));
                case PEER_REQUEST -> readPeerRequest(in);
                case GRANT -> new ToLeader.Grant(in.readInt());
                case SPACE -> new ToLeader.Space(flag(in));
                case SUPERSEDED -> new ToLeader.Superseded(partition(in), in.readInt(), in.readInt());
                default -> decodeRepair(type, in);
            };
        } catch (IndexOutOfBoundsException cutShort) {
            throw new MalformedException("a message is cut short", cutShort);
        }
    }

    /** Record bytes in the result are a slice of the frame, and last no longer than it. */
    static ToFollower decodeToFollower(ByteBuf in) {
        try {
            FrameType type = FrameType.of(in.readByte());
            return switch (type) {
                case BATCHES ->
                    new ToFollower.Batches(
                            partition(in), in.readInt(), offset(in), ToFollower.Batches.UNDATED, in.slice());
                case DATED_BATCHES ->
                    new ToFollower.Batches(partition(in), in.readInt(), offset(in), in.readLong(), in.slice());
                case TRIMMED -> new LogBoundsUpdate(partition(in), in.readInt(), bounds(in));
                case LEADERSHIP_PROBE -> new LeadershipProbe(partition(in), in.readInt(), in.readLong());
                case REBUILD -> new ToFollower.Rebuild(partition(in), in.readInt(), storedLog(in));
                case PEER_REQUEST -> readPeerRequest(in);
                case START -> new ToFollower.Start(partition(in), offset(in));
                case DIVERGED ->
                    new ToFollower.Diverged(
                            partition(in), in.readInt(), new EpochEnd(in.readInt(), offset(in)), in.readInt());
                default -> decodeRepair(type, in);
            };
        } catch (IndexOutOfBoundsException cutShort) {
            throw new MalformedException("a message is cut short", cutShort);
        }
    }

    private static List<ByteBuf> encode(RepairMessage message, ByteBufAllocator allocator, ClusterVersion version) {
        ByteBuf out = address(
                        startFrame(allocator),
                        message instanceof RepairMessage.Copy ? COPY : WANTED,
                        message.partition())
                .writeLong(message.offset());
        if (message instanceof RepairMessage.Copy copy) {
            return List.of(endFrame(out, copy.bytes().readableBytes(), version), copy.bytes());
        }
        RepairMessage.Wanted wanted = (RepairMessage.Wanted) message;
        return List.of(endFrame(out.writeLong(wanted.purgeFloor()).writeBoolean(wanted.thinned()), 0, version));
    }

    private static RepairMessage decodeRepair(FrameType type, ByteBuf in) {
        return switch (type) {
            case WANTED -> new RepairMessage.Wanted(partition(in), offset(in), offset(in), flag(in));
            case COPY -> new RepairMessage.Copy(partition(in), offset(in), in.slice());
            default -> throw new MalformedException("no message of type " + type + " goes this way");
        };
    }

    private static ByteBuf startFrame(ByteBufAllocator allocator) {
        return allocator.ioBuffer(MAX_HEADER_BYTES).writerIndex(Integer.BYTES);
    }

    private static ByteBuf endFrame(ByteBuf header, int recordBytes, ClusterVersion version) {
        FrameType type = FrameType.of(header.getByte(Integer.BYTES));
        version.checkWritable(type, type.since);
        return header.setInt(0, header.readableBytes() - Integer.BYTES + recordBytes);
    }

    private static ByteBuf address(ByteBuf out, FrameType type, PartitionId partition, int leaderEpoch) {
        return address(out, type, partition).writeInt(leaderEpoch);
    }

    private static ByteBuf address(ByteBuf out, FrameType type, PartitionId partition) {
        return out.writeByte(type.code)
                .writeLong(partition.topicId().getMostSignificantBits())
                .writeLong(partition.topicId().getLeastSignificantBits())
                .writeInt(partition.index());
    }

    private static PartitionId partition(ByteBuf in) {
        return new PartitionId(new UUID(in.readLong(), in.readLong()), in.readInt());
    }

    private static void write(ByteBuf out, LogBounds bounds) {
        out.writeLong(bounds.startOffset()).writeLong(bounds.cleanedOffset()).writeLong(bounds.purgeFloor());
    }

    private static void write(ByteBuf out, PeerRequest request) {
        out.writeByte(PEER_REQUEST.code)
                .writeLong(request.id())
                .writeBytes(request.content().asReadOnlyByteBuffer());
    }

    private static PeerRequest readPeerRequest(ByteBuf in) {
        return new PeerRequest(in.readLong(), ByteString.copyFrom(in.nioBuffer()));
    }

    private static LogBounds bounds(ByteBuf in) {
        return new LogBounds(offset(in), offset(in), offset(in));
    }

    /**
     * The storage schema's fields are not marked with cluster versions, so those that an older node lacks are cleared
     * here.
     */
    private static Stored.Log at(ClusterVersion version, Stored.Log log) {
        // The fields about local files are never sent, at any version.
        Stored.Log.Builder sent = log.toBuilder()
                .clearAbortFiles()
                .clearProducerFiles()
                .clearLastGapEndOffset()
                .clearLostProducers();
        return (version.has(Feature.COPIED_PRODUCERS)
                        ? sent
                        : sent.clearLastForgottenProducerId().clearLacksProducers())
                .build();
    }

    private static Stored.Log storedLog(ByteBuf in) {
        try {
            return Stored.Log.parseFrom(in.nioBuffer());
        } catch (InvalidProtocolBufferException nonsense) {
            throw new MalformedException("a log's state cannot be read", nonsense);
        }
    }

    private static boolean flag(ByteBuf in) {
        byte flag = in.readByte();
        if (flag != 0 && flag != 1) {
            throw new MalformedException("a flag is neither 0 nor 1");
        }
        return flag == 1;
    }

    private static long offset(ByteBuf in) {
        long offset = in.readLong();
        if (offset < 0) {
            throw new MalformedException("an offset is negative");
        }
        return offset;
    }
}
