package io.tideline.coordinator.group.assignment;

import com.google.re2j.Pattern;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.Topic;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import java.util.stream.Stream;

/**
 * Matches topic names against the regex subscriptions of all of a node's groups. Each regex is matched against each
 * name once. The searches take turns within a fixed budget of work, and pause when it is spent, so that the shard's
 * loop stays responsive.
 */
public final class TopicMatcher {
    /** The work between pauses, in characters of a name times the size of a regex, which is a match's worst cost. */
    private static final long WORK_BUDGET = 400_000;

    private static final long PAUSE_MILLIS = 10;
    private static final int SPARE_NAMES = 1_000;

    /** One regex, and its progress through the topic names. */
    public final class Search {
        private final Pattern pattern;
        private final int size;
        private final BitSet matched = new BitSet();
        private List<String> searched = names;
        private int next;
        private boolean hasCaughtUp;

        private Search(String regex) {
            this.pattern = Pattern.compile(regex);
            this.size = RegexLimits.sizeOf(regex);
        }

        /** Matches the names that are new, and returns whether the search has been through all names at least once. */
        public boolean advance(ClusterImage image) {
            learn(image);
            if (!isDone()) {
                waiting.add(this);
                work();
            }
            return hasCaughtUp;
        }

        /** The matches so far, which may include deleted topics. */
        public Stream<String> matches() {
            return matched.stream().mapToObj(searched::get);
        }

        public int matchCount() {
            return matched.cardinality();
        }

        public void cancel() {
            waiting.remove(this);
        }

        @SuppressWarnings("ReferenceEquality")
        private boolean isDone() {
            if (searched != names) {
                searched = names;
                matched.clear();
                next = 0;
                hasCaughtUp = false;
            }
            hasCaughtUp |= next == names.size();
            return next == names.size();
        }

        private void step() {
            String name = names.get(next);
            matched.set(next++, pattern.matches(name));
            spent += (long) size * name.length() + 100;
        }
    }

    private final ObjLongConsumer<Runnable> schedule;
    private final Set<Search> waiting = new LinkedHashSet<>();
    private Set<String> known = new HashSet<>();

    /** Append-only. It is replaced once most of the names are of deleted topics. */
    private List<String> names = new ArrayList<>();

    private long imageVersion = -1;
    private long spent;
    private boolean paused;

    /** {@code schedule} runs a task after so many milliseconds. */
    public TopicMatcher(ObjLongConsumer<Runnable> schedule) {
        this.schedule = schedule;
    }

    /** An estimated upper bound on the heap for a search. */
    public static long sizeBytes(String regex) {
        return regex.isEmpty() ? 0 : 2_048 + 200L * RegexLimits.sizeOf(regex);
    }

    /** The regex must have passed {@link RegexLimits#objection}. */
    public Search search(String regex) {
        return new Search(regex);
    }

    private void learn(ClusterImage image) {
        if (image.version() == imageVersion) {
            return;
        }
        imageVersion = image.version();
        if (names.size() > 2 * image.topics().size() + SPARE_NAMES) {
            names = new ArrayList<>();
            known = new HashSet<>();
        }
        image.topics().stream().map(Topic::name).filter(known::add).forEach(names::add);
    }

    private void work() {
        while (!waiting.isEmpty() && spent < WORK_BUDGET) {
            Search search = waiting.iterator().next();
            waiting.remove(search);
            while (!search.isDone() && spent < WORK_BUDGET) {
                search.step();
            }
            if (!search.isDone()) {
                waiting.add(search);
            }
        }
        if (spent >= WORK_BUDGET && !paused) {
            paused = true;
            schedule.accept(this::resume, PAUSE_MILLIS);
        }
    }

    private void resume() {
        paused = false;
        spent = 0;
        work();
    }
}
