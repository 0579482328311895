package io.tideline.cli.group;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.shell.CommandEnvironment;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Confirmation;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.client.Admin;
import io.tideline.client.CommittedOffset;
import io.tideline.client.RefusedException;
import io.tideline.client.TopicPartition;
import io.tideline.client.UnknownTopicException;
import io.tideline.protocol.offset.Commit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Exports, sets and deletes the offsets of one group. */
final class GroupOffsets {
    private final Shell shell;
    private final Admin admin;
    private final String group;
    private final Map<TopicPartition, CommittedOffset> committed;

    GroupOffsets(Shell shell, String group) {
        this.shell = shell;
        this.admin = shell.admin();
        this.group = group;
        this.committed = fetch();
    }

    Map<TopicPartition, Long> committed() {
        return offsetsOf(committed);
    }

    /** Exports the offsets of these topics, or of all if none is named. */
    void export(List<String> topics) {
        Map<TopicPartition, CommittedOffset> offsets = select(topics, null);
        if (shell.wantsJson()) {
            shell.show(Report.of(tableOf(offsets.keySet())
                    .column("offset", offsetsOf(offsets)::get)
                    .column(
                            "metadata",
                            partition -> Objects.requireNonNull(offsets.get(partition))
                                    .metadata())));
        } else {
            shell.write(OffsetsFile.toText(offsets).getBytes(CommandEnvironment.CHARSET));
        }
    }

    /**
     * Validates imported offsets against the cluster. One whose records have been deleted becomes the log start offset,
     * with no metadata.
     */
    Map<TopicPartition, CommittedOffset> check(Map<TopicPartition, OffsetsFile.Entry> entries) {
        Map<String, Integer> partitionCounts = new HashMap<>();
        entries.forEach((partition, entry) -> {
            int count = partitionCounts.computeIfAbsent(partition.topic(), topic -> partitionsOf(topic, entry));
            if (partition.partition() >= count) {
                throw entry.line()
                        .refuse("topic '%s' has no partition %s, so add partitions or remove the line"
                                .formatted(partition.topic(), partition.partition()));
            }
        });
        Map<TopicPartition, Long> starts =
                admin.partitions().startOffsets(entries.keySet()).join();
        Map<TopicPartition, Long> ends =
                admin.partitions().endOffsets(entries.keySet()).join();
        Map<TopicPartition, CommittedOffset> offsets = new TreeMap<>();
        entries.forEach((partition, entry) -> {
            long end = Objects.requireNonNull(ends.get(partition));
            if (entry.offset() > end) {
                throw entry.line()
                        .refuse("%s ends at %s, before offset %s, so check that the file is meant for this cluster"
                                .formatted(partition, end, entry.offset()));
            }
            long start = Objects.requireNonNull(starts.get(partition));
            offsets.put(partition, entry.offset() < start ? new CommittedOffset(start, "") : entry.commit());
        });
        long raised = entries.entrySet().stream()
                .filter(entry -> !Objects.equals(
                        offsets.get(entry.getKey()), entry.getValue().commit()))
                .count();
        if (raised > 0) {
            shell.say(
                    "Offsets whose records have been deleted become their partition's start, with no metadata: %s of them."
                            .formatted(raised));
        }
        return offsets;
    }

    /** Shows the new offsets and asks for confirmation. Returns whether they have been set. */
    boolean reset(Map<TopicPartition, Long> offsets, boolean dryRun, Confirmation confirmation) {
        Map<TopicPartition, CommittedOffset> commits = new TreeMap<>();
        offsets.forEach((partition, offset) -> commits.put(partition, new CommittedOffset(offset, "")));
        if (!propose(commits, dryRun, confirmation)) {
            return false;
        }
        store(keepingMetadata(commits, fetch()));
        return true;
    }

    /** As {@link #reset}, but offsets that the group already has are not committed again. */
    boolean setChanged(Map<TopicPartition, CommittedOffset> offsets, boolean dryRun, Confirmation confirmation) {
        if (!propose(offsets, dryRun, confirmation)) {
            return false;
        }
        // Fetched again, since a member may have committed and left while the prompt was waiting.
        Map<TopicPartition, CommittedOffset> now = fetch();
        Map<TopicPartition, CommittedOffset> changed = keepingMetadata(offsets, now);
        changed.entrySet().removeAll(now.entrySet());
        if (changed.isEmpty()) {
            shell.say("Group '%s' has these offsets already.".formatted(group));
            return false;
        }
        store(changed);
        return true;
    }

    void delete(List<String> topics, @Nullable Integer partition, boolean dryRun, Confirmation confirmation) {
        Map<TopicPartition, Long> offsets = offsetsOf(select(topics, partition));
        shell.show(Report.of(tableOf(offsets.keySet()).column("offset", offsets::get)));
        if (confirmation.goesAhead(shell, dryRun, "Delete these offsets of group '%s'".formatted(group))) {
            await(admin.groups().deleteOffsets(group, offsets.keySet()), offsets.keySet());
            shell.say("Deleted the offsets.");
        }
    }

    private boolean propose(Map<TopicPartition, CommittedOffset> offsets, boolean dryRun, Confirmation confirmation) {
        shell.show(Report.of(tableOf(offsets.keySet())
                .column("oldOffset", committed()::get)
                .column("newOffset", offsetsOf(offsets)::get)));
        Map<TopicPartition, CommittedOffset> next = keepingMetadata(offsets, committed);
        long losing = committed.entrySet().stream()
                .filter(old -> !old.getValue().metadata().isEmpty())
                .filter(old -> !next.getOrDefault(old.getKey(), old.getValue())
                        .metadata()
                        .equals(old.getValue().metadata()))
                .count();
        if (losing > 0) {
            shell.say("Offsets that lose the metadata which they have now: %s of them.".formatted(losing));
        }
        return confirmation.goesAhead(shell, dryRun, "Give group '%s' these offsets".formatted(group));
    }

    private static Map<TopicPartition, CommittedOffset> keepingMetadata(
            Map<TopicPartition, CommittedOffset> wanted, Map<TopicPartition, CommittedOffset> present) {
        Map<TopicPartition, CommittedOffset> next = new TreeMap<>(wanted);
        next.replaceAll((partition, commit) -> {
            CommittedOffset old = present.get(partition);
            Commit stored = commitOf(commit).replacing(old == null ? null : commitOf(old));
            return new CommittedOffset(stored.offset(), stored.metadata());
        });
        return next;
    }

    private static Commit commitOf(CommittedOffset offset) {
        return new Commit(offset.offset(), offset.metadata());
    }

    private Map<TopicPartition, CommittedOffset> fetch() {
        return admin.groups().offsetsWithMetadata(group).join();
    }

    private void store(Map<TopicPartition, CommittedOffset> offsets) {
        await(admin.groups().setOffsetsWithMetadata(group, offsets), offsets.keySet());
    }

    /** A coordinator accepts or refuses each partition separately, so a failed change may be half done. */
    private void await(CompletableFuture<Void> change, Set<TopicPartition> partitions) {
        try {
            change.join();
        } catch (CompletionException e) {
            if (!(e.getCause() instanceof RefusedException || e.getCause() instanceof UnknownTopicException)) {
                shell.say("The offsets may have changed: 'tideline group export' shows them.");
                throw e;
            }
            Map<TopicPartition, CommittedOffset> now = fetch();
            List<TopicPartition> changed = partitions.stream()
                    .filter(partition -> !Objects.equals(now.get(partition), committed.get(partition)))
                    .toList();
            if (!changed.isEmpty()) {
                shell.say("Only these offsets have changed since they were shown: %s.".formatted(changed));
            }
            throw e;
        }
    }

    private Map<TopicPartition, CommittedOffset> select(List<String> topics, @Nullable Integer partition) {
        Map<TopicPartition, CommittedOffset> offsets = new TreeMap<>(committed);
        offsets.keySet()
                .removeIf(each -> (!topics.isEmpty() && !topics.contains(each.topic()))
                        || (partition != null && partition != each.partition()));
        for (String topic : topics) {
            if (offsets.keySet().stream().noneMatch(each -> each.topic().equals(topic))) {
                admin.topics().describe(topic).join();
                throw noOffsets(partition == null ? " in topic '" + topic + "'" : " in " + topic + "-" + partition);
            }
        }
        if (offsets.isEmpty()) {
            throw noOffsets("");
        }
        return offsets;
    }

    private CommandFailure noOffsets(String where) {
        // For a group that does not exist, this suggests the one that was meant.
        admin.groups().describe(group).join();
        return new CommandFailure(Exit.NOT_FOUND, "Group '%s' has no offsets%s.".formatted(group, where));
    }

    private int partitionsOf(String topic, OffsetsFile.Entry entry) {
        try {
            return admin.topics().describe(topic).join().partitions().size();
        } catch (CompletionException e) {
            if (e.getCause() instanceof UnknownTopicException) {
                throw entry.line().refuse("there is no topic '%s', so create it or correct the line".formatted(topic));
            }
            throw e;
        }
    }

    private static Map<TopicPartition, Long> offsetsOf(Map<TopicPartition, CommittedOffset> commits) {
        Map<TopicPartition, Long> offsets = new TreeMap<>();
        commits.forEach((partition, commit) -> offsets.put(partition, commit.offset()));
        return offsets;
    }

    private static ReportTable<TopicPartition> tableOf(Set<TopicPartition> partitions) {
        return new ReportTable<>(partitions)
                .column("topic", TopicPartition::topic)
                .column("partition", TopicPartition::partition);
    }
}
