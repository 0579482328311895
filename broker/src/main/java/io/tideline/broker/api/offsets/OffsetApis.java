package io.tideline.broker.api.offsets;

import io.tideline.broker.access.GuardedApis;
import io.tideline.broker.api.ApiContext;
import io.tideline.protocol.message.Apis;

/** The APIs that find a partition's offsets, and move its log start offset. */
public final class OffsetApis {
    private OffsetApis() {}

    public static void register(GuardedApis apis, ApiContext node) {
        apis.serve(Apis.LIST_OFFSETS, OffsetGuards::listOffsets, new ListOffsetsHandler(node.router(), node.shard()))
                .serve(
                        Apis.OFFSET_FOR_LEADER_EPOCH,
                        OffsetGuards::endOfEpoch,
                        new OffsetForLeaderEpochHandler(node.router(), node.shard()))
                .serve(
                        Apis.DELETE_RECORDS,
                        OffsetGuards::deleteRecords,
                        new DeleteRecordsHandler(node.router(), node.shard()));
    }
}
