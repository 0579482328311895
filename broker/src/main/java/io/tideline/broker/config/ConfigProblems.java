package io.tideline.broker.config;

import io.tideline.broker.startup.StartupException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Collects everything that is wrong with a node's settings, so that one start reports it all. Duplicates are listed
 * once.
 */
final class ConfigProblems {
    /** With more problems than this, the file is probably not a node's configuration at all. */
    private static final int MAX_LISTED = 30;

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

    /** Runs {@code work}. If that throws, records the problem and returns empty. */
    <T> Optional<T> attempt(Supplier<T> work) {
        try {
            return Optional.of(work.get());
        } catch (StartupException problem) {
            add(problem);
            return Optional.empty();
        }
    }

    /** {@code notices} would not stop a start. They are included so that nothing new turns up at the next attempt. */
    void throwIfAny(List<String> notices) {
        if (!sentences.isEmpty()) {
            Stream<String> rest = sentences.size() > MAX_LISTED
                    ? Stream.of("There are %d more problems.".formatted(sentences.size() - MAX_LISTED))
                    : notices.stream();
            throw new StartupException(
                    Stream.concat(sentences.stream().limit(MAX_LISTED), rest).collect(Collectors.joining("\n")));
        }
    }
}
