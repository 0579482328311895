package io.tideline.client.internal.config;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Collects what is wrong with a client file, so that one attempt names it all. */
public final class ClientFileProblems {
    /** More than this, and it is probably no client file at all. */
    private static final int MAX_NAMED = 20;

    private final List<IllegalArgumentException> named = new ArrayList<>();
    private int unnamed;

    /** Notes what the step refuses, and returns whether it passed. */
    boolean check(Runnable step) {
        try {
            step.run();
            return true;
        } catch (IllegalArgumentException problem) {
            add(problem);
            return false;
        }
    }

    void add(IllegalArgumentException problem) {
        if (named.size() < MAX_NAMED) {
            named.add(problem);
        } else {
            unnamed++;
        }
    }

    /** The message has a line for each. */
    public void throwIfAny() {
        if (named.size() == 1) {
            throw named.get(0);
        } else if (!named.isEmpty()) {
            String lines = named.stream().map(Throwable::getMessage).distinct().collect(Collectors.joining("\n"));
            throw new IllegalArgumentException(
                    unnamed == 0 ? lines : "%s\nThere are %d more problems.".formatted(lines, unnamed));
        }
    }
}
