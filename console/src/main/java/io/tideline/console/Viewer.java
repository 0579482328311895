package io.tideline.console;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.broker.access.Rights;
import io.tideline.broker.event.Event;
import io.tideline.broker.health.ClusterHealth;
import io.tideline.broker.health.PartitionHealth;
import io.tideline.broker.http.WebRequest;
import io.tideline.broker.monitoring.ConsoleSources;
import io.tideline.broker.query.PartitionOffsets;
import io.tideline.broker.query.RecordSample;
import io.tideline.broker.query.SampleRequest;
import io.tideline.broker.query.UnansweredException;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import io.tideline.protocol.version.Feature;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.Collectors;

/** One request to the console, with its caller and a snapshot of the cluster. */
record Viewer(
        WebRequest request,
        Caller caller,
        Rights rights,
        ClusterHealth clusterHealth,
        ConsoleSources sources,
        NodeProbe probe) {

    /** Long enough for a frozen leader to be fenced and replaced. */
    private static final Duration LEADER_WAIT = Duration.ofSeconds(5);

    private static final Duration LEADER_BACKOFF = Duration.ofMillis(50);

    static Viewer of(WebRequest request, Caller caller, ConsoleSources sources, NodeProbe probe) {
        return new Viewer(
                request,
                caller,
                sources.authorizer().rightsOf(caller, "console"),
                sources.health().get(),
                sources,
                probe);
    }

    ClusterImage image() {
        return clusterHealth.image();
    }

    AllowedActions allowedActions() {
        return new AllowedActions(rights);
    }

    /** May wait a moment for a node that is frozen. */
    PartitionHealthView health() {
        return new PartitionHealthView(image(), probe.silentIn(image()));
    }

    boolean has(Feature feature) {
        return image().clusterVersion().has(feature);
    }

    void require(Feature feature) {
        if (!has(feature)) {
            throw new ProblemException(
                    HttpResponseStatus.CONFLICT,
                    feature.description() + " has to wait until the cluster's upgrade is finalized.");
        }
    }

    String cleaningOf(TopicConfig config) {
        return CleanupDisplay.of(config.cleaning(sources.settings().get().topicDefaults()));
    }

    /** A field's value, trimmed. */
    String field(String name) {
        return request.field(name).strip();
    }

    /** Empty if the field is empty. */
    OptionalLong number(String name, String label, long min, long max) {
        String text = field(name);
        if (text.isEmpty()) {
            return OptionalLong.empty();
        }
        // The pages show numbers with commas, and people copy them.
        String digits = text.matches("[0-9]{1,3}(,[0-9]{3})+") ? text.replace(",", "") : text;
        if (!digits.matches("[0-9]{1,18}") || Long.parseLong(digits) < min || Long.parseLong(digits) > max) {
            throw ProblemException.badInput("%s must be a whole number from %s to %s, and “%s” is not."
                    .formatted(label, DisplayFormat.number(min), DisplayFormat.number(max), DisplayFormat.brief(text)));
        }
        return OptionalLong.of(Long.parseLong(digits));
    }

    /** In order of name. */
    List<Topic> topics() {
        return image().topics().stream()
                .filter(topic -> rights.sees(topic.name()))
                .sorted(Comparator.comparing(Topic::name))
                .toList();
    }

    boolean seesSettingsOf(String topic) {
        return rights.allows(AclOperation.DESCRIBE_CONFIGS, ResourceType.TOPIC, topic);
    }

    boolean sees(Event event) {
        if (!event.showsSettings()) {
            return event.topics().stream().allMatch(rights::sees);
        }
        return event.topics().isEmpty()
                ? rights.allowsOnCluster(AclOperation.DESCRIBE_CONFIGS)
                : event.topics().stream().allMatch(topic -> rights.sees(topic) && seesSettingsOf(topic));
    }

    /** The topic that the request names. One that the caller may not see is reported as not existing. */
    Topic topic() {
        String name = field("topic");
        return image().topic(name)
                .filter(topic -> rights.sees(name))
                .orElseThrow(() -> new ProblemException(
                        HttpResponseStatus.NOT_FOUND,
                        "There is no topic “%s” that you may see.".formatted(DisplayFormat.brief(name))));
    }

    int leaderOf(Topic topic, int index) {
        PartitionMetadata partition = topic.partitions().get(index);
        if (PartitionHealth.of(image(), topic, partition) == PartitionHealth.LEADERLESS) {
            throw new ProblemException(
                    HttpResponseStatus.SERVICE_UNAVAILABLE,
                    "Partition %s-%d has no leader.".formatted(topic.name(), index));
        }
        return partition.leader();
    }

    <T extends Message, R extends Message> CompletableFuture<R> ask(int node, Api<T, R> api, T message) {
        try {
            return sources.queries().call(node, caller, api, message);
        } catch (IllegalArgumentException tooLongForTheWire) {
            throw ProblemException.badInput("A name or a setting is too long: none may have more than 32,767 bytes.");
        }
    }

    <T extends Message, R extends Message> R call(int node, Api<T, R> api, T message) {
        return await(ask(node, api, message));
    }

    /**
     * Like {@link #call}, for a request that changes something. If there is no answer, the user is warned that it may
     * have taken effect.
     */
    <T extends Message, R extends Message> R change(int node, Api<T, R> api, T message) {
        try {
            return call(node, api, message);
        } catch (ProblemException silence) {
            throw new ProblemException(
                    silence.status(),
                    silence.getMessage() + " It may have been done all the same, so look before you try again.");
        }
    }

    /** Runs a read that changes nothing, and follows a leader that changes meanwhile, as a client does. */
    <T> T followingLeaders(Function<Viewer, T> read) {
        long deadlineNanos = System.nanoTime() + LEADER_WAIT.toNanos();
        for (Viewer current = this; ; current = of(request, caller, sources, probe)) {
            try {
                return read.apply(current);
            } catch (ProblemException.LeaderUnsettled unsettled) {
                if (System.nanoTime() - deadlineNanos > 0
                        || Thread.currentThread().isInterrupted()) {
                    throw unsettled;
                }
                LockSupport.parkNanos(LEADER_BACKOFF.toNanos());
            }
        }
    }

    /** By partition index. Leaves out the partitions whose leaders do not answer. */
    Map<Integer, PartitionOffsets> rangesOf(Topic topic, List<Integer> indexes) {
        return await(sources.queries()
                        .partitionOffsets(indexes.stream()
                                .map(index -> new PartitionId(topic.id(), index))
                                .toList()))
                .entrySet()
                .stream()
                .collect(Collectors.toMap(one -> one.getKey().index(), Map.Entry::getValue));
    }

    RecordSample readSample(Topic topic, int index, SampleRequest.Builder sampleRequest) {
        RecordSample sample = await(sources.queries()
                .sample(
                        leaderOf(topic, index),
                        caller,
                        sampleRequest
                                .setTopicId(Ids.encode(topic.id()))
                                .setPartition(index)
                                .build()));
        if (sample.getErrorCode() == ErrorCode.OFFSET_OUT_OF_RANGE.code()) {
            // A retry uses the new log start offset.
            throw new ProblemException.LeaderUnsettled(ProblemException.explain(ErrorCode.OFFSET_OUT_OF_RANGE));
        }
        ProblemException.check(sample.getErrorCode(), null);
        return sample;
    }

    static <T> T await(CompletableFuture<T> answer) {
        try {
            return answer.join();
        } catch (CompletionException failure) {
            if (failure.getCause() instanceof UnansweredException silence) {
                throw new ProblemException(
                        HttpResponseStatus.BAD_GATEWAY, Objects.requireNonNull(silence.getMessage()));
            }
            throw failure.getCause() instanceof ProblemException problem ? problem : failure;
        }
    }
}
