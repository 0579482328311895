package io.tideline.cli.topic;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Confirmation;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.client.Isolation;
import io.tideline.client.PartitionAdmin;
import io.tideline.client.TidelineException;
import io.tideline.client.TopicAdmin;
import io.tideline.client.TopicPartition;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** One run of {@code tideline topic trim}. */
final class Trim {
    /** Exactly one of these is given. */
    static final class Bound {
        @Option(names = "--before-offset", paramLabel = "N", description = "The records below this offset.")
        private @Nullable Long offset;

        @Option(
                names = "--before",
                paramLabel = "TIME",
                description =
                        "Those before the first record of an age such as 7d, or of a past time such as 2025-01-31T09:00Z.")
        private @Nullable Instant time;

        @Option(names = "--all", description = "All that there are now, up to the first open transaction.")
        private boolean all;
    }

    private static final String HELD_BACK =
            "Partition %s keeps its records from offset %s on, where a transaction is open: see 'tideline transaction list --open'.";
    private static final String CUT_INTO =
            "Partition %s has a transaction open from offset %s on, so this deletes records that no reader of committed records has seen.";

    private final Shell shell;
    private final TopicAdmin.Topic topic;
    private final PartitionAdmin admin;

    Trim(Shell shell, String name) {
        this.shell = shell;
        this.topic = shell.admin().topics().describe(name).join();
        this.admin = shell.admin().partitions();
    }

    /** Returns the exit status. */
    int run(@Nullable Integer partition, Bound bound, boolean dryRun, Confirmation confirmation) {
        CommandFailure.requireUsage(
                !topic.internal(), "Topic '%s' is the cluster's own, and cannot be trimmed.".formatted(topic.name()));
        CommandFailure.requireUsage(
                bound.time == null || !bound.time.isAfter(Instant.now()),
                "--before %s is in the future: give a time that has passed, or use --all to delete every record."
                        .formatted(bound.time));
        List<TopicPartition> partitions =
                partition == null ? topic.topicPartitions() : List.of(new TopicPartition(topic.name(), partition));
        Map<TopicPartition, Long> before = admin.startOffsets(partitions).join();
        Map<TopicPartition, Long> after = new TreeMap<>(offsetsOf(bound, partitions));
        Map<TopicPartition, Long> ends = admin.endOffsets(partitions).join();
        List<String> notes = new ArrayList<>();
        // Fetched last, so that only an open transaction, and no newer record, leaves the stable offset below the
        // wanted one.
        admin.endOffsets(partitions, Isolation.COMMITTED).join().forEach((each, stable) -> {
            if (Objects.requireNonNull(after.get(each)) <= stable) {
                return;
            }
            if (bound.offset == null) {
                after.put(each, stable);
                notes.add(HELD_BACK.formatted(each.partition(), stable));
            } else {
                notes.add(CUT_INTO.formatted(each.partition(), stable));
            }
        });
        before.forEach((each, start) -> after.merge(each, start, Math::max));
        shell.show(Report.of(new ReportTable<>(partitions)
                .column("partition", TopicPartition::partition)
                .column("oldStartOffset", before::get)
                .column("newStartOffset", after::get)
                .column("endOffset", ends::get)));
        notes.forEach(shell::say);
        after.entrySet().removeAll(before.entrySet());
        if (after.isEmpty()) {
            shell.say("There is nothing to delete.");
            return Exit.OK;
        }
        String action = "Delete the records of topic '%s' below the new start offsets".formatted(topic.name());
        if (bound.time != null) {
            Instant time = bound.time.truncatedTo(ChronoUnit.MILLIS);
            action += ", which are from before " + time;
            List<Integer> emptied = after.keySet().stream()
                    .filter(each -> Objects.equals(after.get(each), ends.get(each)))
                    .map(TopicPartition::partition)
                    .toList();
            if (!emptied.isEmpty()) {
                shell.say("This empties partitions %s, which have no record from %s on.".formatted(emptied, time));
            }
        }
        return confirmation.goesAhead(shell, dryRun, action) ? delete(after) : Exit.OK;
    }

    private Map<TopicPartition, Long> offsetsOf(Bound bound, List<TopicPartition> partitions) {
        if (bound.time != null) {
            return admin.offsetsAt(partitions, bound.time).join();
        }
        Map<TopicPartition, Long> ends = admin.endOffsets(partitions).join();
        if (bound.all) {
            return ends;
        }
        long offset = Objects.requireNonNull(bound.offset);
        CommandFailure.requireUsage(
                partitions.size() == 1, "Each partition has offsets of its own: give --before-offset a --partition.");
        long end = Objects.requireNonNull(ends.get(partitions.get(0)));
        CommandFailure.requireUsage(
                offset >= 0 && offset <= end,
                "--before-offset must be from 0 to the end, which is at %s.".formatted(end));
        return Map.of(partitions.get(0), offset);
    }

    /** Each leader is asked separately, so that the failure of one does not hide what the others have deleted. */
    private int delete(Map<TopicPartition, Long> offsets) {
        Map<List<Integer>, CompletableFuture<?>> deletions = new LinkedHashMap<>();
        topic.partitions().stream()
                .filter(partition -> offsets.containsKey(partition.topicPartition()))
                .collect(Collectors.groupingBy(
                        TopicAdmin.Partition::leader,
                        LinkedHashMap::new,
                        Collectors.mapping(TopicAdmin.Partition::topicPartition, Collectors.toList())))
                .values()
                .forEach(led -> {
                    Map<TopicPartition, Long> share = new TreeMap<>(offsets);
                    share.keySet().retainAll(led);
                    deletions.put(led.stream().map(TopicPartition::partition).toList(), admin.deleteRecords(share));
                });
        int status = Exit.OK;
        int trimmed = 0;
        for (Map.Entry<List<Integer>, CompletableFuture<?>> deletion : deletions.entrySet()) {
            try {
                deletion.getValue().join();
                trimmed += deletion.getKey().size();
            } catch (CompletionException e) {
                if (!(e.getCause() instanceof TidelineException failure)) {
                    throw e;
                }
                shell.say("Partitions %s: %s".formatted(deletion.getKey(), failure.getMessage()));
                status = Exit.of(failure);
            }
        }
        shell.say(
                status == Exit.OK
                        ? "Trimmed topic '%s'.".formatted(topic.name())
                        : "Trimmed %s of %s partitions for certain. 'tideline topic describe' shows where each now starts."
                                .formatted(trimmed, offsets.size()));
        return status;
    }
}
