package io.tideline.broker.config;

import io.tideline.broker.startup.StartupException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All that is wrong with a node's settings, so that one start reports it. A problem that is met twice is listed once. */
final class ConfigProblems {
    /** More than these and it is probably no node's file at all. */
    private static final int MOST_LISTED = 30;

    private final Set<String> sentences = new LinkedHashSet<>();

    void add(StartupException problem) {
        sentences.add(String.valueOf(problem.getMessage()));
    }

    void check(Runnable check) {
        try {
            check.run();
        } catch (StartupException problem) {
            add(problem);
        }
    }

    /** Empty if it has met a problem. */
    <T> Optional<T> attempt(Supplier<T> work) {
        try {
            return Optional.of(work.get());
        } catch (StartupException problem) {
            add(problem);
            return Optional.empty();
        }
    }

    /** {@code notices} would not stop a start, and are given too so that nothing new turns up at the next. */
    void throwIfAny(List<String> notices) {
        if (!sentences.isEmpty()) {
            Stream<String> rest = sentences.size() > MOST_LISTED
                    ? Stream.of("There are %d more problems.".formatted(sentences.size() - MOST_LISTED))
                    : notices.stream();
            throw new StartupException(
                    Stream.concat(sentences.stream().limit(MOST_LISTED), rest).collect(Collectors.joining("\n")));
        }
    }
}
