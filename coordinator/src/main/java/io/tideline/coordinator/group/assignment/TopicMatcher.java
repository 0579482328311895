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
 * Matches topics' names against the regular expressions of all of a node's groups. An expression sees each name once.
 * They take turns at a fixed allowance of work, and when that is spent the node's loop is left to others for a while.
 */
public final class TopicMatcher {
    /** In characters of a name times the size of an expression, which is what a match costs at worst. */
    private static final long ALLOWANCE = 400_000;

    private static final long REST_MILLIS = 10;
    private static final int SPARE_NAMES = 1_000;

    /** One expression, and how far it has come. */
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

        /** Goes on with the names that are new, and returns whether it has ever reached the end of them. */
        public boolean advance(ClusterImage image) {
            learn(image);
            if (!isDone()) {
                waiting.add(this);
                work();
            }
            return hasCaughtUp;
        }

        /** Those so far, some of which may be of topics that are deleted. */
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

    /** Only added to, until most are of deleted topics and a new list takes its place. */
    private List<String> names = new ArrayList<>();

    private long imageVersion = -1;
    private long spent;
    private boolean resting;

    /** {@code schedule} runs a task after so many milliseconds. */
    public TopicMatcher(ObjLongConsumer<Runnable> schedule) {
        this.schedule = schedule;
    }

    /** About what a search takes in memory, at most. */
    public static long sizeBytes(String regex) {
        return regex.isEmpty() ? 0 : 2_048 + 200L * RegexLimits.sizeOf(regex);
    }

    /** For an expression that {@link RegexLimits} has no objection to. */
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
        while (!waiting.isEmpty() && spent < ALLOWANCE) {
            Search search = waiting.iterator().next();
            waiting.remove(search);
            while (!search.isDone() && spent < ALLOWANCE) {
                search.step();
            }
            if (!search.isDone()) {
                waiting.add(search);
            }
        }
        if (spent >= ALLOWANCE && !resting) {
            resting = true;
            schedule.accept(this::resume, REST_MILLIS);
        }
    }

    private void resume() {
        resting = false;
        spent = 0;
        work();
    }
}
