package io.tideline.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.ListOffsetsRequest.ListOffsetsPartition;
import io.tideline.protocol.message.ListOffsetsResponse.ListOffsetsPartitionResponse;
import java.util.function.Consumer;

/** Sends ListOffsets for one partition, and checks the answers against what is committed there. */
final class OffsetLookups {
    private static final long LATEST = -1;

    private final World world;
    private final String topic;
    private final PartitionId id;
    private boolean stopped;

    OffsetLookups(World world, String topic, PartitionId id) {
        this.world = world;
        this.topic = topic;
        this.id = id;
    }

    void stop() {
        stopped = true;
    }

    /** The end never goes back, whoever leads, and is never past what is committed. */
    void checkEnd() {
        long before = world.invariants.highWatermark(id);
        ask(
                LATEST,
                end -> assertThat(end.offset())
                        .as("the end of %s", id)
                        .isBetween(before, world.invariants.highWatermark(id)));
    }

    void checkStart() {
        ask(
                FetchPosition.EARLIEST,
                start -> assertThat(start.offset())
                        .as("the start of %s", id)
                        .isBetween(0L, world.invariants.startOffset(id)));
    }

    /** A search for an acknowledged record's timestamp finds that record or an earlier one, unless it has been deleted. */
    void checkTimestamp(long offset, long timestamp) {
        ask(timestamp, found -> {
            if (offset >= world.invariants.startOffset(id)) {
                assertThat(found.offset())
                        .as("the offset of time %s in %s", timestamp, id)
                        .isBetween(0L, offset);
                assertThat(found.timestamp()).isGreaterThanOrEqualTo(timestamp);
            }
        });
    }

    /** It names the present leader epoch, so a deposed leader, which may be behind, has to refuse. */
    private void ask(long timestamp, Consumer<ListOffsetsPartitionResponse> check) {
        int leaderEpoch = world.raft.image().partition(id).orElseThrow().leaderEpoch();
        ListOffsetsPartition asked = new ListOffsetsPartition(id.index(), leaderEpoch, timestamp);
        world.anyLeader(id)
                .ifPresent(process -> process.handlers.listOffsets(topic, asked, false, answer -> {
                    if (!stopped
                            && answer.errorCode() == ErrorCode.NONE.code()
                            && !world.invariants.mayHaveLostRecords(id)) {
                        check.accept(answer);
                    }
                }));
    }
}
