package io.tideline.client.internal.network;

import io.tideline.client.AuthenticationException;
import io.tideline.client.RefusedException;
import io.tideline.client.TidelineException;
import io.tideline.client.TopicPartition;
import io.tideline.client.internal.ClientErrors;
import io.tideline.client.internal.ClientLoop;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.MetadataRequest;
import io.tideline.protocol.message.MetadataRequest.MetadataRequestTopic;
import io.tideline.protocol.message.MetadataResponse;
import io.tideline.protocol.message.MetadataResponse.MetadataResponsePartition;
import io.tideline.protocol.message.MetadataResponse.MetadataResponseTopic;
import io.tideline.protocol.wire.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledFuture;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Who leads the partitions that one client uses. A node's metadata may be stale, so leader epochs only move forward
 * here, and a topic counts as missing only when it has been for a while. Owned by the loop.
 */
public final class ClientMetadata {
    /** Long enough for a new topic or partition to become known to every node of a Kafka cluster. */
    static final Duration GRACE = Duration.ofSeconds(2);

    /** A leader with its epoch. The address is null while the partition has none. */
    public record Leader(@Nullable Endpoint address, int epoch) {}

    public record Topic(UUID id, boolean internal, List<Leader> leaders) {}

    private static final Duration CREATION_GRACE = Duration.ofSeconds(15);
    private static final Duration QUIET_INTERVAL = Duration.ofSeconds(1);

    private final ClientLoop loop;
    private final ConnectionPool nodes;
    private final Duration maxAge;
    private final boolean createsTopics;
    private final Set<String> wanted = new HashSet<>();
    private final Map<String, Topic> topics = new HashMap<>();
    private final Map<String, Long> missingSinceNanos = new HashMap<>();
    private final Map<String, TidelineException> faults = new HashMap<>();
    private final List<Runnable> listeners = new ArrayList<>();
    private @Nullable Pattern pattern;
    private @Nullable CompletableFuture<Void> next;
    private @Nullable ScheduledFuture<?> timer;
    private @Nullable Endpoint lastAsked;
    private @Nullable Throwable lastFailure;
    private boolean asking;
    private int askedInARow;
    private long lastAskedNanos = System.nanoTime() - QUIET_INTERVAL.toNanos();
    private long asOfNanos = lastAskedNanos;

    public ClientMetadata(ClientLoop loop, ConnectionPool nodes, Duration maxAge, boolean createsTopics) {
        this.loop = loop;
        this.nodes = nodes;
        this.maxAge = maxAge;
        this.createsTopics = createsTopics;
    }

    /** Called after each attempt to refresh, however it ended. */
    public void listen(Runnable listener) {
        listeners.add(listener);
    }

    public void want(String topic) {
        if (wanted.add(topic)) {
            askedInARow = 0;
            refresh();
        }
    }

    /** Also follows every topic that matches, internal ones aside. */
    public void wantMatching(@Nullable Pattern names) {
        pattern = names;
    }

    public void forgetIf(Predicate<String> unwanted) {
        Stream.of(wanted, topics.keySet(), missingSinceNanos.keySet(), faults.keySet())
                .forEach(names -> names.removeIf(unwanted));
    }

    /** Those that exist and match the pattern. */
    public Set<String> matchingTopics() {
        return topics.entrySet().stream()
                .filter(topic -> matches(topic.getKey(), topic.getValue().internal()))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
    }

    public @Nullable Topic topic(String name) {
        return topics.get(name);
    }

    /** Those that exist, by id. */
    public Map<UUID, String> namesById() {
        Map<UUID, String> names = new HashMap<>();
        topics.forEach((name, topic) -> names.put(topic.id(), name));
        return names;
    }

    /** Whether the latest answer lacked it, however briefly that has been so. */
    public boolean isMissing(String topic) {
        return missingSinceNanos.containsKey(topic);
    }

    /** Null while there is none, or none is known. */
    public @Nullable Leader leaderOf(TopicPartition partition) {
        Topic topic = topics.get(partition.topic());
        Leader leader =
                topic == null || partition.partition() >= topic.leaders().size()
                        ? null
                        : topic.leaders().get(partition.partition());
        return leader == null || leader.address() == null ? null : leader;
    }

    /** Whether another node than the one at {@code address} leads by now. */
    boolean hasMovedFrom(Endpoint address, TopicPartition partition) {
        Leader leader = leaderOf(partition);
        return leader != null && !address.equals(leader.address());
    }

    /** The error to report for the topic, or null while it is worth waiting for. */
    public @Nullable TidelineException faultOf(String topic) {
        TidelineException accessFailure = accessFailure();
        return accessFailure instanceof AuthenticationException ? accessFailure : faults.get(topic);
    }

    /** Why no node can be asked, if that points to a mistake in the client's options. */
    public @Nullable TidelineException accessFailure() {
        return lastFailure instanceof TidelineException known && ClientErrors.isAccessFailure(known) ? known : null;
    }

    /** The same for a partition that has been wanted since {@code sinceNanos}. */
    public @Nullable TidelineException faultOf(TopicPartition partition, long sinceNanos) {
        Topic topic = topics.get(partition.topic());
        return topic != null
                        && partition.partition() >= topic.leaders().size()
                        && asOfNanos - sinceNanos > GRACE.toNanos()
                ? ClientErrors.unknownPartition(partition, topic.leaders().size())
                : faultOf(partition.topic());
    }

    /** Why the last refresh failed, if it did. */
    public @Nullable Throwable lastFailure() {
        return lastFailure;
    }

    /** Takes the new leader that an error response names (KIP-951), which saves a Metadata request. */
    public void onLeaderHint(TopicPartition partition, int nodeId, int epoch) {
        Topic topic = topics.get(partition.topic());
        Endpoint address = nodes.addressOf(nodeId);
        if (topic != null
                && address != null
                && partition.partition() < topic.leaders().size()
                && epoch > topic.leaders().get(partition.partition()).epoch()) {
            topic.leaders().set(partition.partition(), new Leader(address, epoch));
        }
    }

    /** Completes, always normally, after an attempt that began after this call. Attempts in a row are paced. */
    public CompletableFuture<Void> refresh() {
        if (next == null) {
            next = new CompletableFuture<>();
            if (!asking) {
                askSoon();
            }
        }
        return next;
    }

    /**
     * For a late response: refreshes, and closes the connection if another node has taken over one of the partitions.
     */
    public void closeIfLeaderMoved(NodeConnection late, Collection<TopicPartition> partitions) {
        refresh().thenRun(() -> {
            if (late.isLate(System.nanoTime())
                    && partitions.stream().anyMatch(partition -> hasMovedFrom(late.address(), partition))) {
                late.close("another node leads by now");
            }
        });
    }

    private void askSoon() {
        long sinceNanos = System.nanoTime() - lastAskedNanos;
        if (sinceNanos >= QUIET_INTERVAL.toNanos()) {
            askedInARow = 0;
        }
        after(
                askedInARow == 0
                        ? Duration.ZERO
                        : ClientLoop.pauseAfter(askedInARow).minusNanos(sinceNanos),
                this::ask);
    }

    private void ask() {
        CompletableFuture<Void> done = Objects.requireNonNull(next);
        next = null;
        asking = true;
        long now = System.nanoTime();
        lastAskedNanos = now;
        Set<String> asked = Set.copyOf(wanted);
        // The names of all topics are what a suggestion is chosen from.
        boolean all = pattern != null
                || asked.stream().anyMatch(topic -> isOverdue(topic, now) && !faults.containsKey(topic));
        MetadataRequest request = new MetadataRequest(
                all
                        ? null
                        : asked.stream()
                                .map(name -> new MetadataRequestTopic(Message.NO_UUID, name))
                                .toList(),
                createsTopics,
                false,
                false);
        nodes.ask(Apis.METADATA, request, askedInARow++ > 0 ? lastAsked : null).whenComplete((answer, failure) -> {
            lastFailure = failure == null ? null : ClientErrors.causeOf(failure);
            if (failure == null) {
                lastAsked = answer.from().address();
                asOfNanos = now;
                apply(answer.response(), asked, all);
            }
            asking = false;
            listeners.forEach(Runnable::run);
            planNext();
            done.complete(null);
        });
    }

    private void planNext() {
        boolean lockedOut = accessFailure() != null;
        if (lockedOut) {
            // The listeners have seen the failure. The next caller gets a fresh attempt.
            lastFailure = null;
        }
        if (next != null) {
            askSoon();
        } else if (lastFailure != null || (lockedOut && (pattern != null || !wanted.isEmpty()))) {
            refresh();
        } else if (missingSinceNanos.isEmpty()) {
            after(maxAge, this::refresh);
        } else {
            after(
                    faults.keySet().containsAll(missingSinceNanos.keySet()) ? QUIET_INTERVAL : Duration.ZERO,
                    this::refresh);
        }
    }

    private void after(Duration delay, Runnable task) {
        if (timer != null) {
            timer.cancel(false);
        }
        timer = loop.schedule(task, delay);
    }

    private void apply(MetadataResponse response, Set<String> asked, boolean all) {
        nodes.learn(response);
        Map<String, MetadataResponseTopic> listed = new HashMap<>();
        for (MetadataResponseTopic topic : response.topics()) {
            String name = String.valueOf(topic.name());
            listed.put(name, topic);
            if (matches(name, topic.isInternal())) {
                wanted.add(name);
            }
        }
        for (String name : wanted) {
            MetadataResponseTopic topic = listed.get(name);
            if (topic != null
                    && topic.errorCode() == ErrorCode.NONE.code()
                    && !topic.partitions().isEmpty()) {
                missingSinceNanos.remove(name);
                faults.remove(name);
                merge(name, topic);
            } else if (asked.contains(name)) {
                missingSinceNanos.putIfAbsent(name, asOfNanos);
                RefusedException refusal = topic == null || topic.errorCode() == ErrorCode.NONE.code()
                        ? null
                        : ClientErrors.refusalOf(topic.errorCode(), null, "use topic '" + name + "'");
                if (refusal != null && !ClientErrors.isTransient(refusal)) {
                    giveUp(name, refusal);
                } else if (all && isOverdue(name, asOfNanos) && !faults.containsKey(name)) {
                    giveUp(name, ClientErrors.unknownTopic(name, listed.keySet()));
                }
            }
        }
    }

    private boolean matches(String topic, boolean internal) {
        return pattern != null && !internal && pattern.matcher(topic).matches();
    }

    private void giveUp(String topic, TidelineException fault) {
        topics.remove(topic);
        faults.putIfAbsent(topic, fault);
    }

    private boolean isOverdue(String topic, long nowNanos) {
        Long since = missingSinceNanos.get(topic);
        return since != null && nowNanos - since >= (createsTopics ? CREATION_GRACE : GRACE).toNanos();
    }

    private void merge(String name, MetadataResponseTopic listed) {
        Topic topic = topics.get(name);
        if (topic == null || !topic.id().equals(listed.topicId())) {
            topic = new Topic(listed.topicId(), listed.isInternal(), new ArrayList<>());
            topics.put(name, topic);
        }
        while (topic.leaders().size() < listed.partitions().size()) {
            topic.leaders().add(new Leader(null, -1));
        }
        for (MetadataResponsePartition partition : listed.partitions()) {
            int index = partition.partitionIndex();
            if (index >= 0
                    && index < topic.leaders().size()
                    && partition.leaderEpoch() >= topic.leaders().get(index).epoch()) {
                topic.leaders().set(index, new Leader(nodes.addressOf(partition.leaderId()), partition.leaderEpoch()));
            }
        }
    }
}
