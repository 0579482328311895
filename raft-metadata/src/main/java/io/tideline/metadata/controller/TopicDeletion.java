package io.tideline.metadata.controller;

import static java.util.Objects.requireNonNull;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.TopicDeletionRecord;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.IdText;
import io.tideline.protocol.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Decides one call to delete topics. Each topic succeeds or fails by itself. */
final class TopicDeletion {
    private final ClusterImage before;
    private final DecisionBuilder draft;
    private final DeleteRequest request;
    private final Map<String, TopicOutcome.Done> doneByName = new HashMap<>();
    private final Map<UUID, TopicOutcome.Done> doneById = new HashMap<>();
    private final Map<String, Integer> nameMentions = new HashMap<>();
    private final Map<UUID, Integer> idMentions = new HashMap<>();

    private TopicDeletion(ClusterImage image, DeleteRequest request) {
        this.before = image;
        this.draft = new DecisionBuilder(image);
        this.request = request;
        for (TopicOutcome.Done done : image.receipts(request.id())) {
            doneByName.put(done.name(), done);
            doneById.put(requireNonNull(done.id()), done);
        }
        request.names().forEach(name -> nameMentions.merge(name, 1, Integer::sum));
        request.topicIds().forEach(id -> idMentions.merge(id, 1, Integer::sum));
    }

    static Decision<List<TopicOutcome>> decide(ClusterImage image, DeleteRequest request) {
        TopicDeletion deletion = new TopicDeletion(image, request);
        List<TopicOutcome> outcomes = new ArrayList<>();
        request.names().forEach(name -> outcomes.add(deletion.byName(name)));
        request.topicIds().forEach(id -> outcomes.add(deletion.byId(id)));
        return deletion.draft.reply(outcomes);
    }

    private TopicOutcome byName(String name) {
        // The receipt comes first: by now the name may belong to a new topic, which this call must leave alone.
        TopicOutcome done = doneByName.get(name);
        if (done != null) {
            return done;
        }
        return before.topic(name)
                .map(this::delete)
                .orElseGet(() -> new TopicOutcome.Refused(name, null, TopicChecks.unknown(name)));
    }

    private TopicOutcome byId(UUID id) {
        TopicOutcome done = doneById.get(id);
        if (done != null) {
            return done;
        }
        String message = "No topic has the id %s.".formatted(IdText.of(id));
        return before.topic(id)
                .map(this::delete)
                .orElseGet(() -> new TopicOutcome.Refused(null, id, new Refusal(ErrorCode.UNKNOWN_TOPIC_ID, message)));
    }

    private TopicOutcome delete(Topic topic) {
        Optional<Refusal> internal = InternalTopic.checkDeletion(topic.name());
        if (internal.isPresent()) {
            return new TopicOutcome.Refused(topic.name(), topic.id(), internal.get());
        }
        if (nameMentions.getOrDefault(topic.name(), 0) + idMentions.getOrDefault(topic.id(), 0) > 1) {
            return new TopicOutcome.Refused(topic.name(), topic.id(), TopicChecks.repeated(topic.name()));
        }
        draft.add(MetadataRecord.newBuilder()
                .setTopicDeletion(TopicDeletionRecord.newBuilder()
                        .setTopicId(Ids.encode(topic.id()))
                        .setRequestId(Ids.encode(request.id()))));
        return topic.briefSummary();
    }
}
