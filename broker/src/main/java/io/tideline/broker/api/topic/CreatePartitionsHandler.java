package io.tideline.broker.api.topic;

import io.tideline.broker.api.AsyncResponses;
import io.tideline.broker.control.ControlPlane;
import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.Exchange;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.topic.NewPartitions;
import io.tideline.metadata.topic.TopicLimits;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.CreatePartitionsRequest;
import io.tideline.protocol.message.CreatePartitionsRequest.CreatePartitionsAssignment;
import io.tideline.protocol.message.CreatePartitionsRequest.CreatePartitionsTopic;
import io.tideline.protocol.message.CreatePartitionsResponse;
import io.tideline.protocol.message.CreatePartitionsResponse.CreatePartitionsTopicResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Passes new partitions to the controller, which checks them, and answers once every live node can serve them. */
final class CreatePartitionsHandler implements ApiHandler<CreatePartitionsRequest, CreatePartitionsResponse> {
    private final Supplier<ClusterImage> images;
    private final ControlPlane control;

    CreatePartitionsHandler(Supplier<ClusterImage> images, ControlPlane control) {
        this.images = images;
        this.control = control;
    }

    @Override
    public void handle(CreatePartitionsRequest request, Exchange<CreatePartitionsResponse> exchange) {
        List<NewPartitions> topics = new ArrayList<>();
        List<TopicOutcome> refusedHere = new ArrayList<>();
        for (CreatePartitionsTopic asked : request.topics()) {
            long added = images.get()
                    .topic(asked.name())
                    .map(topic -> (long) asked.count() - topic.partitions().size())
                    .orElse(0L);
            if (request.validateOnly()
                    || added <= 0
                    || added > TopicLimits.MAX_NEW_PARTITIONS
                    || exchange.admitMutations((int) added)) {
                topics.add(toNewPartitions(asked));
            } else {
                refusedHere.add(new TopicOutcome.Refused(asked.name(), null, AsyncResponses.OVER_MUTATION_QUOTA));
            }
        }
        AsyncResponses.respondWhen(
                control.growTopics(topics, request.validateOnly(), AsyncResponses.timeout(request.timeoutMs())),
                exchange,
                outcomes -> CreatePartitionsResponse.builder()
                        .results(Stream.concat(outcomes.stream(), refusedHere.stream())
                                .map(CreatePartitionsHandler::toResult)
                                .distinct()
                                .toList())
                        .build());
    }

    private static NewPartitions toNewPartitions(CreatePartitionsTopic topic) {
        List<CreatePartitionsAssignment> assignments = topic.assignments();
        return assignments == null
                ? NewPartitions.upTo(topic.name(), topic.count())
                : new NewPartitions(
                        topic.name(),
                        topic.count(),
                        assignments.stream()
                                .map(CreatePartitionsAssignment::brokerIds)
                                .toList());
    }

    private static CreatePartitionsTopicResult toResult(TopicOutcome outcome) {
        String name = Objects.requireNonNull(outcome.name());
        if (outcome instanceof TopicOutcome.Refused refused) {
            Refusal why = refused.refusal();
            return new CreatePartitionsTopicResult(name, why.error().code(), why.message());
        }
        return new CreatePartitionsTopicResult(name, ErrorCode.NONE.code(), null);
    }
}
