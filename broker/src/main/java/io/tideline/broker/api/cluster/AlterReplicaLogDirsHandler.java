package io.tideline.broker.api.cluster;

import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.AlterReplicaLogDirsRequest;
import io.tideline.protocol.message.AlterReplicaLogDirsRequest.AlterReplicaLogDirTopic;
import io.tideline.protocol.message.AlterReplicaLogDirsResponse;
import io.tideline.protocol.message.AlterReplicaLogDirsResponse.AlterReplicaLogDirPartitionResult;
import io.tideline.protocol.message.AlterReplicaLogDirsResponse.AlterReplicaLogDirTopicResult;
import java.nio.file.Path;
import java.util.List;

/**
 * Agrees to keep replicas in the node's one data folder, and in no other. The rollback plan that Kafka's reassignment tool
 * prints names each replica's folder, so the tool cannot run it without this.
 */
final class AlterReplicaLogDirsHandler implements ApiHandler<AlterReplicaLogDirsRequest, AlterReplicaLogDirsResponse> {
    private final String folder;

    AlterReplicaLogDirsHandler(Path folder) {
        this.folder = folder.toAbsolutePath().normalize().toString();
    }

    @Override
    public void handle(AlterReplicaLogDirsRequest request, Exchange<AlterReplicaLogDirsResponse> exchange) {
        List<AlterReplicaLogDirTopicResult> results = request.dirs().stream()
                .flatMap(asked -> asked.topics().stream()
                        .map(topic -> answer(
                                topic, asked.path().equals(folder) ? ErrorCode.NONE : ErrorCode.LOG_DIR_NOT_FOUND)))
                .toList();
        exchange.respond(new AlterReplicaLogDirsResponse(0, results));
    }

    private static AlterReplicaLogDirTopicResult answer(AlterReplicaLogDirTopic topic, ErrorCode error) {
        return new AlterReplicaLogDirTopicResult(
                topic.name(),
                topic.partitions().stream()
                        .map(index -> new AlterReplicaLogDirPartitionResult(index, error.code()))
                        .toList());
    }
}
