package io.tideline.broker.group;

import io.tideline.broker.group.assignment.Audience;
import io.tideline.broker.group.assignment.Audience.Cohort;
import io.tideline.broker.group.assignment.TopicMatcher;
import io.tideline.broker.listener.Caller;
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

/** What the members of one group of the consumer protocol subscribe to, and which topics that comes to now. */
final class Subscriptions {
    /** Each may come to every topic, so this bounds the work of an assignment. */
    static final int MAX_WITH_REGEX = 16;

    record Extent(UUID topicId, int partitions) {}

    private final GroupContext context;

    /** The places of the members that have each. */
    private final Map<Subscription, Set<String>> places = new LinkedHashMap<>();

    private final Map<Subscription, TopicMatcher.Search> searches = new LinkedHashMap<>();

    /** For each subscription with an expression, how many members each caller has. It comes only to topics that all may see. */
    private final Map<Subscription, Map<Caller, Integer>> callers = new HashMap<>();

    private @Nullable Map<String, Extent> topics;
    private long imageVersion;
    private long matchCount;
    private long reach;

    Subscriptions(GroupContext context) {
        this.context = context;
    }

    void add(ConsumerProfile member) {
        Subscription subscription = member.subscription();
        if (!places.containsKey(subscription)) {
            topics = null;
            if (subscription.hasRegex()) {
                searches.put(subscription, context.matcher().search(subscription.regex()));
                context.memory().take(TopicMatcher.sizeBytes(subscription.regex()));
            }
        }
        places.computeIfAbsent(subscription, key -> new LinkedHashSet<>()).add(member.place());
        count(member, 1);
    }

    void remove(ConsumerProfile member) {
        Subscription subscription = member.subscription();
        Set<String> sharers = Objects.requireNonNull(places.get(subscription));
        sharers.remove(member.place());
        count(member, -1);
        if (sharers.isEmpty()) {
            places.remove(subscription);
            topics = null;
            Optional.ofNullable(searches.remove(subscription)).ifPresent(TopicMatcher.Search::cancel);
            context.memory().take(-TopicMatcher.sizeBytes(subscription.regex()));
        }
    }

    /** {@code replaced} is what the member has had until now. */
    boolean hasRoomFor(Subscription subscription, Subscription replaced) {
        boolean freesOne =
                replaced.hasRegex() && places.getOrDefault(replaced, Set.of()).size() == 1;
        return !subscription.hasRegex()
                || searches.containsKey(subscription)
                || freesOne
                || searches.size() < MAX_WITH_REGEX;
    }

    long nameCount() {
        return places.keySet().stream()
                .mapToLong(subscription -> subscription.names().size())
                .sum();
    }

    /** What it would add to the memory in use, beyond its member's own. */
    long bytesToAdd(Subscription subscription) {
        return searches.containsKey(subscription) ? 0 : TopicMatcher.sizeBytes(subscription.regex());
    }

    /** By name, and the same instance while nothing changes. Empty until every expression has been through the topics. */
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
                    .mapToLong(subscription -> namesIn(subscription)
                            .mapToLong(name -> SeededHash.of(subscription.regex(), name))
                            .sum())
                    .sum();
            matchCount = matches;
        }
        return Optional.ofNullable(topics);
    }

    /** A digest of which expression came to which topics in the last answer. An ACL can change that and leave the answer. */
    long reach() {
        return reach;
    }

    /** Frees the memory of the last answer. */
    void forgetTopics() {
        topics = null;
    }

    List<Audience> audiences(Map<String, Extent> of) {
        Map<String, List<Cohort>> cohorts = new HashMap<>();
        places.forEach((subscription, members) -> {
            Cohort cohort = new Cohort(List.copyOf(members));
            namesIn(subscription)
                    .distinct()
                    .forEach(name -> cohorts.computeIfAbsent(name, key -> new ArrayList<>())
                            .add(cohort));
        });
        return of.entrySet().stream()
                .map(topic -> new Audience(
                        topic.getValue().topicId(),
                        topic.getValue().partitions(),
                        Objects.requireNonNull(cohorts.get(topic.getKey()))))
                .toList();
    }

    private void count(ConsumerProfile member, int change) {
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
        return places.keySet().stream().flatMap(this::namesIn).collect(Collectors.toSet());
    }

    private Stream<String> namesIn(Subscription subscription) {
        TopicMatcher.Search search = searches.get(subscription);
        if (search == null) {
            return subscription.names().stream();
        }
        Predicate<String> visible = context.host()
                .visibleToAll(Objects.requireNonNull(callers.get(subscription)).keySet());
        return Stream.concat(subscription.names().stream(), search.matches().filter(visible));
    }
}
