package io.tideline.broker.api.cluster;

import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.log.shard.Shard;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.DescribeLogDirsRequest;
import io.tideline.protocol.message.DescribeLogDirsRequest.DescribableLogDirTopic;
import io.tideline.protocol.message.DescribeLogDirsResponse;
import io.tideline.protocol.message.DescribeLogDirsResponse.DescribeLogDirsPartition;
import io.tideline.protocol.message.DescribeLogDirsResponse.DescribeLogDirsResult;
import io.tideline.protocol.message.DescribeLogDirsResponse.DescribeLogDirsTopic;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Shows the node's one data folder, and how much each replica in it takes. */
final class DescribeLogDirsHandler implements ApiHandler<DescribeLogDirsRequest, DescribeLogDirsResponse> {
    private final MetadataCache metadata;
    private final Shard shard;
    private final Path folder;

    DescribeLogDirsHandler(MetadataCache metadata, Shard shard, Path folder) {
        this.metadata = metadata;
        this.shard = shard;
        this.folder = folder.toAbsolutePath().normalize();
    }

    @Override
    public void handle(DescribeLogDirsRequest request, Exchange<DescribeLogDirsResponse> exchange) {
        // Asking for the disk's space can block, so no event loop does it.
        AsyncResponses.respond(
                CompletableFuture.supplyAsync(shard::sizes, shard).thenApplyAsync(sizes -> describe(request, sizes)),
                exchange);
    }

    private DescribeLogDirsResponse describe(DescribeLogDirsRequest request, Map<PartitionId, Long> sizes) {
        ClusterImage image = metadata.image();
        List<DescribableLogDirTopic> named = request.topics();
        Stream<PartitionId> asked = named == null
                ? sizes.keySet().stream()
                : named.stream()
                        .flatMap(one -> image.topic(one.topic()).stream()
                                .flatMap(topic ->
                                        one.partitions().stream().map(index -> new PartitionId(topic.id(), index))));
        Map<String, List<DescribeLogDirsPartition>> byTopic = new TreeMap<>();
        asked.filter(sizes::containsKey)
                .distinct()
                .sorted(Comparator.comparingInt(PartitionId::index))
                .forEach(id -> image.topic(id.topicId())
                        .ifPresent(topic -> byTopic.computeIfAbsent(topic.name(), name -> new ArrayList<>())
                                .add(new DescribeLogDirsPartition(id.index(), sizes.getOrDefault(id, 0L), 0, false))));
        List<DescribeLogDirsTopic> topics = byTopic.entrySet().stream()
                .map(topic -> new DescribeLogDirsTopic(topic.getKey(), topic.getValue()))
                .toList();
        return DescribeLogDirsResponse.builder()
                .results(List.of(new DescribeLogDirsResult(
                        ErrorCode.NONE.code(),
                        folder.toString(),
                        topics,
                        folder.toFile().getTotalSpace(),
                        folder.toFile().getUsableSpace(),
                        false)))
                .build();
    }
}
