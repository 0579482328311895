package io.tideline.cli.group;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Confirmation;
import io.tideline.cli.shell.Shell;
import io.tideline.cli.topic.OffsetRanges;
import io.tideline.client.Admin;
import io.tideline.client.GroupAdmin;
import io.tideline.client.TopicAdmin;
import io.tideline.client.TopicPartition;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tideline group}. */
@Command(
        name = "group",
        description = "List, describe and delete consumer groups, and move, save and restore their offsets.",
        footer = {"  tideline group describe billing", "  tideline group reset billing --to-earliest"})
public final class GroupCommand {
    private static final String ID = "The group's id.";

    private final Shell shell;

    public GroupCommand(Shell shell) {
        this.shell = shell;
    }

    @Command(name = "list", description = "List the groups.", footer = "  tideline group list")
    void list() {
        shell.show(Report.of(new ReportTable<>(shell.admin().groups().list().join())
                .column("group", GroupAdmin.Listing::id)
                .column("state", GroupAdmin.Listing::state)
                .column("protocol", GroupAdmin.Listing::protocolType)));
    }

    @Command(
            name = "describe",
            description = "Show a group's members, its lag in offsets, and why it last rebalanced.",
            footer = {"  tideline group describe billing", "  tideline group describe billing --format json | jq .lag"})
    void describe(@Parameters(paramLabel = "GROUP", description = ID) String id) {
        GroupAdmin.Group group = shell.admin().groups().describe(id).join();
        Map<TopicPartition, Long> committed = shell.admin().groups().offsets(id).join();
        Map<TopicPartition, String> owners = new HashMap<>();
        group.members().forEach(member -> member.assignment().forEach(partition -> owners.put(partition, member.id())));
        List<TopicAdmin.Topic> topics = topicsOf(Stream.concat(
                Stream.concat(committed.keySet().stream(), owners.keySet().stream())
                        .map(TopicPartition::topic),
                group.lastTopics().stream()));
        List<TopicPartition> partitions = partitionsOf(topics);
        OffsetRanges offsetRanges = new OffsetRanges(shell.admin(), topics);
        Map<TopicPartition, Long> lags = new HashMap<>();
        offsetRanges
                .ranges()
                .forEach((partition, range) -> lags.put(
                        partition,
                        range.lagOf(
                                committed.containsKey(partition)
                                        ? OptionalLong.of(committed.get(partition))
                                        : OptionalLong.empty())));
        shell.show(new Report()
                .with("group", id)
                .with("state", group.state())
                .with("assignor", group.assignor())
                .with("coordinator", group.coordinator())
                .with(
                        "lag",
                        lags.size() < partitions.size()
                                ? null
                                : lags.values().stream()
                                        .mapToLong(Long::longValue)
                                        .sum())
                .with("lastRebalance", group.lastRebalance().map(this::describe).orElse(null))
                .with(
                        "members",
                        new ReportTable<>(group.members())
                                .column("member", GroupAdmin.Member::id)
                                .column("clientId", GroupAdmin.Member::clientId)
                                .column("host", GroupAdmin.Member::host)
                                .column("assignment", GroupAdmin.Member::assignment))
                .with(
                        "partitions",
                        new ReportTable<>(partitions)
                                .column("topic", TopicPartition::topic)
                                .column("partition", TopicPartition::partition)
                                .column("committedOffset", committed::get)
                                .column("endOffset", offsetRanges.ends()::get)
                                .column("lag", lags::get)
                                .column("member", owners::get)));
    }

    @Command(
            name = "reset",
            description = "Move the offsets of a group that has no members.",
            footer = {
                "  tideline group reset billing --to-earliest",
                "  tideline group reset billing --topic orders --since 2h --dry-run",
                "  tideline group reset billing --topic orders --partition 3 --shift-by 1 --yes"
            })
    void reset(
            @Parameters(paramLabel = "GROUP", description = ID) String id,
            @Option(
                            names = "--topic",
                            paramLabel = "TOPIC",
                            description = "May be repeated. Default: all in which the group has offsets or lag.")
                    @Nullable
                    List<String> names,
            @Option(names = "--partition", paramLabel = "N", description = "This partition alone, of one topic.")
                    @Nullable
                    Integer partition,
            @ArgGroup(multiplicity = "1") ResetTarget target,
            @Option(names = "--dry-run", description = "Only show the new offsets.") boolean dryRun,
            @Mixin Confirmation confirmation) {
        CommandFailure.requireUsage(
                partition == null || (names != null && names.size() == 1), "--partition needs exactly one --topic.");
        Admin admin = shell.admin();
        GroupOffsets offsets = new GroupOffsets(shell, id);
        Map<TopicPartition, Long> before = offsets.committed();
        List<TopicPartition> partitions;
        if (names == null) {
            GroupAdmin.Group group = admin.groups().describe(id).join();
            partitions = partitionsOf(topicsOf(
                    Stream.concat(before.keySet().stream().map(TopicPartition::topic), group.lastTopics().stream())));
            CommandFailure.requireUsage(
                    !partitions.isEmpty(), "Group '%s' has no offsets yet: name a --topic.".formatted(id));
        } else if (partition == null) {
            partitions = partitionsOf(names.stream()
                    .distinct()
                    .map(name -> admin.topics().describe(name).join())
                    .toList());
        } else {
            partitions = List.of(new TopicPartition(names.get(0), partition));
        }
        if (offsets.reset(target.offsets(admin.partitions(), partitions, before), dryRun, confirmation)) {
            shell.say("Reset group '%s'.".formatted(id));
        }
    }

    @Command(
            name = "export",
            description = "Print a group's offsets as lines of topic,partition,offset.",
            footer = "  tideline group export billing --topic orders | tee billing.csv")
    void export(
            @Parameters(paramLabel = "GROUP", description = ID) String id,
            @Option(names = "--topic", paramLabel = "TOPIC", description = "May be repeated. Default: all.") @Nullable
                    List<String> topics) {
        new GroupOffsets(shell, id).export(topics == null ? List.of() : topics);
    }

    @Command(
            name = "import",
            description = "Give a group that has no members the offsets in a file. Its other offsets stay.",
            footer = {
                "  tideline group import billing billing.csv --dry-run",
                "  tideline group import billing-v2 billing.csv --yes"
            })
    void importOffsets(
            @Parameters(index = "0", paramLabel = "GROUP", description = ID) String id,
            @Parameters(index = "1", paramLabel = "FILE", description = "As 'group export' writes it.") Path file,
            @Option(names = "--dry-run", description = "Only show the new offsets.") boolean dryRun,
            @Mixin Confirmation confirmation) {
        Map<TopicPartition, OffsetsFile.Entry> entries = OffsetsFile.read(file);
        GroupOffsets offsets = new GroupOffsets(shell, id);
        if (offsets.setChanged(offsets.check(entries), dryRun, confirmation)) {
            shell.say("Imported the offsets of group '%s'.".formatted(id));
        }
    }

    @Command(
            name = "delete-offsets",
            description = "Forget a group's offsets in topics that its members do not read.",
            footer = {
                "  tideline group delete-offsets billing --topic refunds",
                "  tideline group delete-offsets billing --topic orders --partition 3 --dry-run"
            })
    void deleteOffsets(
            @Parameters(paramLabel = "GROUP", description = ID) String id,
            @Option(names = "--topic", paramLabel = "TOPIC", required = true, description = "May be repeated.")
                    List<String> topics,
            @Option(names = "--partition", paramLabel = "N", description = "This partition alone, of one topic.")
                    @Nullable
                    Integer partition,
            @Option(names = "--dry-run", description = "Only show the offsets.") boolean dryRun,
            @Mixin Confirmation confirmation) {
        CommandFailure.requireUsage(partition == null || topics.size() == 1, "--partition needs exactly one --topic.");
        new GroupOffsets(shell, id).delete(topics, partition, dryRun, confirmation);
    }

    @Command(
            name = "delete",
            description = "Delete a group that has no members, with its offsets.",
            footer = "  tideline group delete billing --yes")
    void delete(@Parameters(paramLabel = "GROUP", description = ID) String id, @Mixin Confirmation confirmation) {
        shell.admin().groups().describe(id).join();
        confirmation.require(shell, "Delete group '%s' and its offsets".formatted(id));
        shell.admin().groups().delete(id).join();
        shell.say("Deleted group '%s'.".formatted(id));
    }

    private Object describe(GroupAdmin.Rebalance last) {
        return shell.wantsJson()
                ? new TreeMap<>(Map.of(
                        "cause",
                        last.cause(),
                        "detail",
                        last.detail(),
                        "generation",
                        last.generation(),
                        "started",
                        last.started()))
                : "%s at %s. %s".formatted(last.cause(), last.started(), last.detail());
    }

    /** A member may still hold partitions of a topic that has been deleted. */
    private List<TopicAdmin.Topic> topicsOf(Stream<String> wanted) {
        Set<String> names = wanted.collect(Collectors.toSet());
        return shell.admin().topics().list().join().stream()
                .filter(topic -> names.contains(topic.name()))
                .toList();
    }

    private static List<TopicPartition> partitionsOf(List<TopicAdmin.Topic> topics) {
        return topics.stream()
                .flatMap(topic -> topic.topicPartitions().stream())
                .toList();
    }
}
