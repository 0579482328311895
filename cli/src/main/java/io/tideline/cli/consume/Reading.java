package io.tideline.cli.consume;

import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.client.Consumer;
import io.tideline.client.ConsumerBuilder;
import io.tideline.client.Deserializer;
import io.tideline.client.Isolation;
import io.tideline.client.RebalanceListener;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.TopicPartition;
import io.tideline.client.UnreadableRecordException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One pass of {@code tideline consume} over its partitions, on the command's thread. */
final class Reading implements RebalanceListener {
    /** Which records count, wherever a pass starts and ends. */
    record Rules(Isolation isolation, Predicate<ReceivedRecord<byte[], byte[]>> filter, boolean skipDamaged) {}

    private static final Duration POLL = Duration.ofMillis(100);
    private static final long COMMIT_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Shell shell;
    private final @Nullable String group;
    private final Map<TopicPartition, Long> starts;
    private final @Nullable Map<TopicPartition, Long> ends;
    private final RecordSink sink;
    private final Rules rules;
    private final Consumer<byte[], byte[]> consumer;

    /** For each partition that it owns, the offset below which there is nothing left to print. */
    private final Map<TopicPartition, Long> printed = new HashMap<>();

    /** The same offsets for the whole group, as far as they are known. */
    private final Map<TopicPartition, Long> reached = new HashMap<>();

    private Map<TopicPartition, Long> committed = Map.of();
    private long committedNanos = System.nanoTime();

    /** {@code ends} is null to read on for ever. */
    Reading(
            Shell shell,
            @Nullable String group,
            Map<TopicPartition, Long> starts,
            @Nullable Map<TopicPartition, Long> ends,
            RecordSink sink,
            Rules rules) {
        this.shell = shell;
        this.group = group;
        this.starts = starts;
        this.ends = ends;
        this.sink = sink;
        this.rules = rules;
        ConsumerBuilder<byte[], byte[]> builder = shell.client()
                .consumer(Deserializer.bytes(), Deserializer.bytes())
                .isolation(rules.isolation())
                .manualCommit();
        this.consumer = (group == null ? builder : builder.group(group).onRebalance(this)).build();
    }

    void runUntil(CompletableFuture<Void> stop) {
        try (consumer) {
            learnProgress();
            if (group == null) {
                consumer.assign(starts.keySet());
                starts.forEach(consumer::seek);
            } else {
                consumer.subscribe(starts.keySet().stream()
                        .map(TopicPartition::topic)
                        .distinct()
                        .toList());
            }
            while (!stop.isDone() && !sink.isFull() && !isAtEnd()) {
                step();
            }
            commit();
        }
    }

    @Override
    public void onRevoked(Set<TopicPartition> partitions) {
        orWarn(this::commit);
        onLost(partitions);
    }

    @Override
    public void onLost(Set<TopicPartition> partitions) {
        printed.keySet().removeAll(partitions);
    }

    private void step() {
        List<ReceivedRecord<byte[], byte[]>> records = poll().stream()
                .filter(record -> record.offset() < endOf(record.topicPartition()))
                .filter(rules.filter())
                .toList();
        List<ReceivedRecord<byte[], byte[]>> done = sink.take(records);
        done.forEach(record -> printed.put(record.topicPartition(), record.offset() + 1));
        if (ends != null && done.size() == records.size()) {
            // A position can be past the last record printed, where compaction has removed the rest.
            consumer.positions().forEach((partition, position) -> {
                reached.merge(partition, position, Math::max);
                if (position >= endOf(partition)) {
                    printed.computeIfPresent(partition, (same, offset) -> endOf(partition));
                    consumer.pause(List.of(partition));
                }
            });
        }
        if (System.nanoTime() - committedNanos >= COMMIT_INTERVAL_NANOS) {
            committedNanos = System.nanoTime();
            orWarn(this::commit);
            if (ends != null) {
                orWarn(this::learnProgress);
            }
        }
    }

    private List<ReceivedRecord<byte[], byte[]>> poll() {
        try {
            return consumer.poll(POLL);
        } catch (UnreadableRecordException e) {
            if (!rules.skipDamaged()) {
                throw new CommandFailure(Exit.UNHEALTHY, e.getMessage() + " To go on past it, add --skip-damaged.");
            }
            shell.say(e.getMessage() + " Skipped.");
            consumer.skip(e);
            return List.of();
        }
    }

    /**
     * A stalled reader, such as a pager, can cost the group membership, and a coordinator can be down. Neither should
     * end the command.
     */
    private void orWarn(Runnable call) {
        try {
            call.run();
        } catch (CompletionException e) {
            shell.say(Objects.requireNonNull(e.getCause()).getMessage() + " Some records may be printed again.");
        }
    }

    private void commit() {
        if (group != null && !printed.isEmpty() && !printed.equals(committed)) {
            committed = Map.copyOf(printed);
            try {
                consumer.commit(committed).join();
            } catch (CompletionException e) {
                committed = Map.of();
                throw e;
            }
        }
    }

    /** Other members may read the partitions that this one waits for. */
    private void learnProgress() {
        Map<TopicPartition, Long> offsets =
                group == null ? Map.of() : shell.admin().groups().offsets(group).join();
        starts.forEach(
                (partition, start) -> reached.merge(partition, offsets.getOrDefault(partition, start), Math::max));
    }

    private boolean isAtEnd() {
        return ends != null
                && ends.keySet().stream()
                        .allMatch(partition -> reached.getOrDefault(partition, 0L) >= endOf(partition));
    }

    private long endOf(TopicPartition partition) {
        return ends == null ? Long.MAX_VALUE : ends.getOrDefault(partition, 0L);
    }
}
