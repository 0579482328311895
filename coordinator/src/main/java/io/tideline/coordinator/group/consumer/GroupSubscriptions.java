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

    record Extent(UUID topicId, int partitions) {}

    private final GroupContext context;

    /** The assignment keys of the members that have each subscription. */
    private final Map<MemberSubscription, Set<String>> places = new LinkedHashMap<>();

    private final Map<MemberSubscription, TopicMatcher.Search> searches = new LinkedHashMap<>();

    /**
     * For each subscription with a regex, the number of members by caller. It resolves only to topics that all may
     * describe.
     */
    private final Map<MemberSubscription, Map<Caller, Integer>> callers = new HashMap<>();

    private @Nullable Map<String, Extent> topics;
    private long imageVersion;
    private long matchCount;
    private long reach;

    GroupSubscriptions(GroupContext context) {
        this.context = context;
    }

    void add(ConsumerMemberProfile member) {
        MemberSubscription cursor = member.cursor();
        if (!places.containsKey(cursor)) {
            topics = null;
            if (cursor.hasRegex()) {
                searches.put(cursor, context.matcher().search(cursor.regex()));
                context.memory().take(TopicMatcher.sizeBytes(cursor.regex()));
            }
        }
        places.computeIfAbsent(cursor, key -> new LinkedHashSet<>()).add(member.place());
        count(member, 1);
    }

    void remove(ConsumerMemberProfile member) {
        MemberSubscription cursor = member.cursor();
        Set<String> sharers = Objects.requireNonNull(places.get(cursor));
        sharers.remove(member.place());
        count(member, -1);
        if (sharers.isEmpty()) {
            places.remove(cursor);
            topics = null;
            Optional.ofNullable(searches.remove(cursor)).ifPresent(TopicMatcher.Search::cancel);
            context.memory().take(-TopicMatcher.sizeBytes(cursor.regex()));
        }
    }

    /** {@code replaced} is the member's subscription until now. */
    boolean hasRoomFor(MemberSubscription cursor, MemberSubscription replaced) {
        boolean freesOne =
                replaced.hasRegex() && places.getOrDefault(replaced, Set.of()).size() == 1;
        return !cursor.hasRegex() || searches.containsKey(cursor) || freesOne || searches.size() < MAX_WITH_REGEX;
    }

    long nameCount() {
        return places.keySet().stream()
                .mapToLong(cursor -> cursor.names().size())
                .sum();
    }

    /** The heap that a subscription would add, beyond its member's own. */
    long bytesToAdd(MemberSubscription cursor) {
        return searches.containsKey(cursor) ? 0 : TopicMatcher.sizeBytes(cursor.regex());
    }

    /**
     * The subscribed topics by name; the same instance while nothing changes. Empty until every regex has been matched
     * against all topics.
     */
    Optional<Map<String, Extent>> topics() {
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
            Map<String, Extent> found = new TreeMap<>();
            names().forEach(name -> image.topic(name)
                    .ifPresent(topic -> found.put(
                            name, new Extent(topic.id(), topic.partitions().size()))));
            topics = found;
            imageVersion = image.version();
            reach = searches.keySet().stream()
                    .mapToLong(cursor -> namesIn(cursor)
                            .mapToLong(name -> SeededHash.of(cursor.regex(), name))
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
    long reach() {
        return reach;
    }

    /** Drops the cached result of {@link #topics}, to free its memory. */
    void forgetTopics() {
        topics = null;
    }

    List<TopicSubscribers> audiences(Map<String, Extent> of) {
        Map<String, List<Cohort>> cohorts = new HashMap<>();
        places.forEach((cursor, members) -> {
            Cohort cohort = new Cohort(List.copyOf(members));
            namesIn(cursor)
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
        if (!member.cursor().hasRegex()) {
            return;
        }
        Map<Caller, Integer> counts = callers.computeIfAbsent(member.cursor(), key -> new HashMap<>());
        int before = counts.size();
        counts.merge(member.caller(), change, Integer::sum);
        counts.remove(member.caller(), 0);
        if (counts.size() != before) {
            topics = null;
        }
        if (counts.isEmpty()) {
            callers.remove(member.cursor());
        }
    }

    private Collection<String> names() {
        return places.keySet().stream().flatMap(this::namesIn).collect(Collectors.toSet());
    }

    private Stream<String> namesIn(MemberSubscription cursor) {
        TopicMatcher.Search search = searches.get(cursor);
        if (search == null) {
            return cursor.names().stream();
        }
        Predicate<String> visible = context.host()
                .visibleToAll(Objects.requireNonNull(callers.get(cursor)).keySet());
        return Stream.concat(cursor.names().stream(), search.matches().filter(visible));
    }
}
