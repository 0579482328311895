package io.tideline.cli.group;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.Table;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Confirmation;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.cli.shell.Surroundings;
import io.tideline.client.Admin;
import io.tideline.client.RefusedException;
import io.tideline.client.TopicPartition;
import io.tideline.client.UnknownTopicException;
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
    private final Map<TopicPartition, Long> committed;

    GroupOffsets(Shell shell, String group) {
        this.shell = shell;
        this.admin = shell.admin();
        this.group = group;
        this.committed = admin.groups().offsets(group).join();
    }

    Map<TopicPartition, Long> committed() {
        return committed;
    }

    /** Of all topics if none is named. */
    void export(List<String> topics) {
        Map<TopicPartition, Long> offsets = select(topics, null);
        if (shell.wantsJson()) {
            show(offsets);
        } else {
            shell.write(OffsetsFile.toText(offsets).getBytes(Surroundings.CHARSET));
        }
    }

    /** Returns them if all fit the cluster. One whose records have been deleted since becomes the start. */
    Map<TopicPartition, Long> check(Map<TopicPartition, OffsetsFile.Entry> entries) {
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
        Map<TopicPartition, Long> offsets = new TreeMap<>();
        entries.forEach((partition, entry) -> {
            long end = Objects.requireNonNull(ends.get(partition));
            if (entry.offset() > end) {
                throw entry.line()
                        .refuse("%s ends at %s, before offset %s, so check that the file is meant for this cluster"
                                .formatted(partition, end, entry.offset()));
            }
            offsets.put(partition, Math.max(entry.offset(), Objects.requireNonNull(starts.get(partition))));
        });
        long raised = entries.entrySet().stream()
                .filter(entry -> !Objects.equals(
                        offsets.get(entry.getKey()), entry.getValue().offset()))
                .count();
        if (raised > 0) {
            shell.say("Offsets whose records have been deleted become their partition's start: %s of them."
                    .formatted(raised));
        }
        return offsets;
    }

    /** Shows them and asks. Returns whether they have been set. */
    boolean set(Map<TopicPartition, Long> offsets, boolean dryRun, Confirmation confirmation) {
        if (!propose(offsets, dryRun, confirmation)) {
            return false;
        }
        await(admin.groups().setOffsets(group, offsets), offsets.keySet());
        return true;
    }

    /** As {@link #set}, but an offset that the group has already is left alone, since a commit erases its metadata. */
    boolean setChanged(Map<TopicPartition, Long> offsets, boolean dryRun, Confirmation confirmation) {
        if (!propose(offsets, dryRun, confirmation)) {
            return false;
        }
        Map<TopicPartition, Long> changed = new TreeMap<>(offsets);
        // Read again, since a member may have committed and left while the question was open.
        changed.entrySet().removeAll(admin.groups().offsets(group).join().entrySet());
        if (changed.isEmpty()) {
            shell.say("Group '%s' has these offsets already.".formatted(group));
            return false;
        }
        await(admin.groups().setOffsets(group, changed), changed.keySet());
        return true;
    }

    void delete(List<String> topics, @Nullable Integer partition, boolean dryRun, Confirmation confirmation) {
        Map<TopicPartition, Long> offsets = select(topics, partition);
        show(offsets);
        if (confirmation.goesAhead(shell, dryRun, "Delete these offsets of group '%s'".formatted(group))) {
            await(admin.groups().deleteOffsets(group, offsets.keySet()), offsets.keySet());
            shell.say("Deleted the offsets.");
        }
    }

    private boolean propose(Map<TopicPartition, Long> offsets, boolean dryRun, Confirmation confirmation) {
        shell.show(Report.of(
                tableOf(offsets.keySet()).column("oldOffset", committed::get).column("newOffset", offsets::get)));
        return confirmation.goesAhead(shell, dryRun, "Give group '%s' these offsets".formatted(group));
    }

    /** A coordinator judges each partition by itself, so a change that it refuses may be half done. */
    private void await(CompletableFuture<Void> change, Set<TopicPartition> partitions) {
        try {
            change.join();
        } catch (CompletionException e) {
            if (!(e.getCause() instanceof RefusedException || e.getCause() instanceof UnknownTopicException)) {
                shell.say("The offsets may have changed: 'tideline group export' shows them.");
                throw e;
            }
            Map<TopicPartition, Long> now = admin.groups().offsets(group).join();
            List<TopicPartition> changed = partitions.stream()
                    .filter(partition -> !Objects.equals(now.get(partition), committed.get(partition)))
                    .toList();
            if (!changed.isEmpty()) {
                shell.say("Only these offsets have changed since they were shown: %s.".formatted(changed));
            }
            throw e;
        }
    }

    private Map<TopicPartition, Long> select(List<String> topics, @Nullable Integer partition) {
        Map<TopicPartition, Long> offsets = new TreeMap<>(committed);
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
                throw entry.line().refuse("there is no topic '%s', so create it or mend the line".formatted(topic));
            }
            throw e;
        }
    }

    private void show(Map<TopicPartition, Long> offsets) {
        shell.show(Report.of(tableOf(offsets.keySet()).column("offset", offsets::get)));
    }

    private static Table<TopicPartition> tableOf(Set<TopicPartition> partitions) {
        return new Table<>(partitions)
                .column("topic", TopicPartition::topic)
                .column("partition", TopicPartition::partition);
    }
}
