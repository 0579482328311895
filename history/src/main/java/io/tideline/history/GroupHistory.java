package io.tideline.history;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What the members of one consumer group were assigned, committed and fetched. The order of the calls stands for time, so
 * tell it of a request before it is sent and of an answer after it has come. Safe for any thread.
 */
public final class GroupHistory {
    private static final long NEVER = Long.MAX_VALUE;

    private final String name;
    private final Map<Partition, List<Attempt>> attempts = new LinkedHashMap<>();
    private final List<Fetched> fetches = new ArrayList<>();
    private final Map<Claim, String> owners = new HashMap<>();
    private final List<Anomaly> anomalies = new ArrayList<>();
    private int newestGeneration = -1;
    private long step;

    private record Claim(int generation, Partition partition) {}

    private record Fetched(Partition partition, long offset, long sentStep, long answeredStep) {}

    private static final class Attempt {
        final long offset;
        final long sentStep;
        long acknowledgedStep = NEVER;
        boolean refused;

        Attempt(long offset, long sentStep) {
            this.offset = offset;
            this.sentStep = sentStep;
        }
    }

    GroupHistory(String name) {
        this.name = name;
    }

    /** A member has been told what it owns in a generation. */
    public synchronized void assigned(int generation, String member, Collection<Partition> partitions) {
        newestGeneration = Math.max(newestGeneration, generation);
        for (Partition partition : partitions) {
            String owner = owners.putIfAbsent(new Claim(generation, partition), member);
            if (owner != null && !owner.equals(member)) {
                anomalies.add(anomaly(
                        Anomaly.Kind.SHARED,
                        "gave " + partition + " to " + owner + " and to " + member + " in generation " + generation));
            }
        }
    }

    /**
     * To be called before each attempt to commit. A retry is another attempt, since the first may yet overtake it.
     *
     * @param generation the member's, or -1 from a client that is no member
     */
    public synchronized Commit commit(int generation, Partition partition, long offset) {
        Attempt attempt = new Attempt(offset, step++);
        attempts.computeIfAbsent(partition, unused -> new ArrayList<>()).add(attempt);
        int newestWhenSent = newestGeneration;
        return new Commit() {
            @Override
            public void acknowledged() {
                synchronized (GroupHistory.this) {
                    attempt.acknowledgedStep = step++;
                    if (generation >= 0 && generation < newestWhenSent) {
                        anomalies.add(anomaly(
                                Anomaly.Kind.COMMIT_STALE,
                                "took offset " + offset + " of " + partition + " from generation " + generation
                                        + " after generation " + newestWhenSent + " was assigned"));
                    }
                }
            }

            @Override
            public void refused() {
                synchronized (GroupHistory.this) {
                    attempt.refused = true;
                }
            }
        };
    }

    /** To be called before the committed offset is asked for. */
    public synchronized OffsetFetch fetch(Partition partition) {
        long sentStep = step++;
        return offset -> {
            synchronized (this) {
                fetches.add(new Fetched(partition, offset, sentStep, step++));
            }
        };
    }

    /** A commit of unknown outcome stays, since it names its topic and may yet reach a namesake. */
    synchronized void deleted(String topic) {
        attempts.forEach((partition, all) ->
                all.removeIf(attempt -> partition.topic().equals(topic) && attempt.acknowledgedStep != NEVER));
        fetches.removeIf(fetch -> fetch.partition.topic().equals(topic));
    }

    synchronized List<Anomaly> check() {
        return Stream.concat(anomalies.stream(), fetches.stream().flatMap(fetch -> judge(fetch).stream()))
                .toList();
    }

    private Optional<Anomaly> judge(Fetched fetch) {
        List<Attempt> all = attempts.getOrDefault(fetch.partition, List.of());
        String answer = "returned offset " + fetch.offset + " for " + fetch.partition;
        List<Attempt> sources = all.stream()
                .filter(attempt ->
                        attempt.offset == fetch.offset && attempt.sentStep < fetch.answeredStep && !attempt.refused)
                .toList();
        if (sources.isEmpty() && fetch.offset != -1) {
            return Optional.of(anomaly(Anomaly.Kind.COMMIT_UNEXPECTED, answer + ", which was refused or not sent"));
        }
        // Whatever was acknowledged before this one was sent has been overwritten for good.
        return all.stream()
                .filter(attempt -> attempt.acknowledgedStep < fetch.sentStep)
                .max(Comparator.comparingLong(attempt -> attempt.sentStep))
                .filter(last -> sources.stream().allMatch(source -> source.acknowledgedStep < last.sentStep))
                .map(last -> anomaly(Anomaly.Kind.COMMIT_LOST, answer + " after it had acknowledged " + last.offset));
    }

    private Anomaly anomaly(Anomaly.Kind kind, String what) {
        return new Anomaly(kind, "group " + name + " " + what);
    }
}
