package io.tideline.coordinator.group.consumer;

import io.tideline.coordinator.group.assignment.TopicMatcher;
import io.tideline.coordinator.group.assignment.TopicSubscribers;
import io.tideline.coordinator.group.assignment.TopicSubscribers.Cohort;
import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.protocol.SeededHash;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The subscriptions of one group of the consumer protocol, and the topics that they resolve to. */
public final class GroupSubscriptions {
    /** Each regex may match every topic, so this bounds the work of an assignment. */
    public static final int MAX_WITH_REGEX = 16;

    record TopicSize(UUID topicId, int partitions) {}

    private final GroupContext context;

    /** The assignment keys of the members that have each subscription. */
    private final Map<MemberSubscription, Set<String>> assignmentKeys = new LinkedHashMap<>();

    private final Map<MemberSubscription, TopicMatcher.Search> searches = new LinkedHashMap<>();

    /**
     * For each subscription with a regex, the number of members by caller. It resolves only to topics that all may
     * describe.
     */
    private final Map<MemberSubscription, Map<Caller, Integer>> callers = new HashMap<>();

    private @Nullable Map<String, TopicSize> topics;
    private long imageVersion;
    private long matchCount;
    private long regexMatchHash;

    GroupSubscriptions(GroupContext context) {
        this.context = context;
    }

    void add(ConsumerMemberProfile member) {
        MemberSubscription subscription = member.subscription();
        if (!assignmentKeys.containsKey(subscription)) {
            topics = null;
            if (subscription.hasRegex()) {
                searches.put(subscription, context.matcher().search(subscription.regex()));
                context.memory().take(TopicMatcher.sizeBytes(subscription.regex()));
            }
        }
        assignmentKeys
                .computeIfAbsent(subscription, key -> new LinkedHashSet<>())
                .add(member.assignmentKey());
        count(member, 1);
    }

    void remove(ConsumerMemberProfile member) {
        MemberSubscription subscription = member.subscription();
        Set<String> sharers = Objects.requireNonNull(assignmentKeys.get(subscription));
        sharers.remove(member.assignmentKey());
        count(member, -1);
        if (sharers.isEmpty()) {
            assignmentKeys.remove(subscription);
            topics = null;
            Optional.ofNullable(searches.remove(subscription)).ifPresent(TopicMatcher.Search::cancel);
            context.memory().take(-TopicMatcher.sizeBytes(subscription.regex()));
        }
    }

    /** {@code replaced} is the member's subscription until now. */
    boolean hasRoomFor(MemberSubscription subscription, MemberSubscription replaced) {
        boolean freesOne = replaced.hasRegex()
                && assignmentKeys.getOrDefault(replaced, Set.of()).size() == 1;
        return !subscription.hasRegex()
                || searches.containsKey(subscription)
                || freesOne
                || searches.size() < MAX_WITH_REGEX;
    }

    long nameCount() {
        return assignmentKeys.keySet().stream()
                .mapToLong(subscription -> subscription.names().size())
                .sum();
    }

    /** The heap that a subscription would add, beyond its member's own. */
    long bytesToAdd(MemberSubscription subscription) {
        return searches.containsKey(subscription) ? 0 : TopicMatcher.sizeBytes(subscription.regex());
    }

    /**
     * The subscribed topics by name; the same instance while nothing changes. Empty until every regex has been matched
     * against all topics.
     */
    Optional<Map<String, TopicSize>> topics() {
        ClusterImage image = context.host().image();
        boolean known = true;
        long matches = 0;
        for (TopicMatcher.Search search : searches.values()) {
            known &= search.advance(image);
            matches += search.matchCount();
        }
        if (!known) {
            topics = null;
        } else if (topics == null || image.version() != imageVersion || matches != matchCount) {
            Map<String, TopicSize> found = new TreeMap<>();
            names().forEach(name -> image.topic(name)
                    .ifPresent(topic -> found.put(
                            name, new TopicSize(topic.id(), topic.partitions().size()))));
            topics = found;
            imageVersion = image.version();
            regexMatchHash = searches.keySet().stream()
                    .mapToLong(subscription -> namesIn(subscription)
                            .mapToLong(name -> SeededHash.of(subscription.regex(), name))
                            .sum())
                    .sum();
            matchCount = matches;
        }
        return Optional.ofNullable(topics);
    }

    /**
     * A hash of which regex matched which topics in the last {@link #topics}. An ACL can change this and leave the set
     * of topics as it was.
     */
    long regexMatchHash() {
        return regexMatchHash;
    }

    /** Drops the cached result of {@link #topics}, to free its memory. */
    void forgetTopics() {
        topics = null;
    }

    List<TopicSubscribers> subscribers(Map<String, TopicSize> of) {
        Map<String, List<Cohort>> cohorts = new HashMap<>();
        assignmentKeys.forEach((subscription, members) -> {
            Cohort cohort = new Cohort(List.copyOf(members));
            namesIn(subscription)
                    .distinct()
                    .forEach(name -> cohorts.computeIfAbsent(name, key -> new ArrayList<>())
                            .add(cohort));
        });
        return of.entrySet().stream()
                .map(topic -> new TopicSubscribers(
                        topic.getValue().topicId(),
                        topic.getValue().partitions(),
                        Objects.requireNonNull(cohorts.get(topic.getKey()))))
                .toList();
    }

    private void count(ConsumerMemberProfile member, int change) {
        if (!member.subscription().hasRegex()) {
            return;
        }
        Map<Caller, Integer> counts = callers.computeIfAbsent(member.subscription(), key -> new HashMap<>());
        int before = counts.size();
        counts.merge(member.caller(), change, Integer::sum);
        counts.remove(member.caller(), 0);
        if (counts.size() != before) {
            topics = null;
        }
        if (counts.isEmpty()) {
            callers.remove(member.subscription());
        }
    }

    private Collection<String> names() {
        return assignmentKeys.keySet().stream().flatMap(this::namesIn).collect(Collectors.toSet());
    }

    private Stream<String> namesIn(MemberSubscription subscription) {
        TopicMatcher.Search search = searches.get(subscription);
        if (search == null) {
            return subscription.names().stream();
        }
        Predicate<String> visible = context.host()
                .visibleToAll(Objects.requireNonNull(callers.get(subscription)).keySet());
        return Stream.concat(subscription.names().stream(), search.matches().filter(visible));
    }
}
