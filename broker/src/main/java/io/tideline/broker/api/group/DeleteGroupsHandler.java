package io.tideline.broker.api.group;

import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.coordinator.group.GroupCoordinators;
import io.tideline.log.shard.Shard;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.DeleteGroupsRequest;
import io.tideline.protocol.message.DeleteGroupsResponse;
import io.tideline.protocol.message.DeleteGroupsResponse.DeletableGroupResult;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Deletes groups that have no members, with their offsets. */
final class DeleteGroupsHandler implements ApiHandler<DeleteGroupsRequest, DeleteGroupsResponse> {

    private final Shard shard;
    private final GroupCoordinators groups;

    DeleteGroupsHandler(Shard shard, GroupCoordinators groups) {
        this.shard = shard;
        this.groups = groups;
    }

    @Override
    public void handle(DeleteGroupsRequest request, Exchange<DeleteGroupsResponse> exchange) {
        List<CompletableFuture<DeletableGroupResult>> results =
                request.groupsNames().stream().distinct().map(this::delete).toList();
        AsyncResponses.respondWhen(
                CompletableFuture.allOf(results.toArray(CompletableFuture[]::new)),
                exchange,
                done -> DeleteGroupsResponse.builder()
                        .results(results.stream().map(CompletableFuture::join).toList())
                        .build());
    }

    private CompletableFuture<DeletableGroupResult> delete(String groupId) {
        CompletableFuture<ErrorCode> outcome = new CompletableFuture<>();
        shard.execute(() -> groups.withReloaded(
                groupId, coordinator -> coordinator.delete(groupId, outcome::complete), outcome::complete));
        return outcome.thenApply(error -> new DeletableGroupResult(groupId, error.code(), null));
    }
}
