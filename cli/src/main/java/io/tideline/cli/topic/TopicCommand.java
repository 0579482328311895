package io.tideline.cli.topic;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.report.Size;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Confirmation;
import io.tideline.cli.shell.Shell;
import io.tideline.client.Admin;
import io.tideline.client.ConfigAdmin;
import io.tideline.client.NewTopic;
import io.tideline.client.RefusedException;
import io.tideline.client.TopicAdmin;
import io.tideline.client.TopicPartition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tideline topic}. */
@Command(
        name = "topic",
        description = "Create, list, describe, alter, trim and delete topics.",
        footer = {"  tideline topic create orders --partitions 6", "  tideline topic describe orders"})
public final class TopicCommand {
    private static final String NAME = "The topic's name.";

    private final Shell shell;

    public TopicCommand(Shell shell) {
        this.shell = shell;
    }

    @Command(
            name = "create",
            description = {"Create a topic.", ConfigChanges.HELP},
            footer = {
                "  tideline topic create orders",
                "  tideline topic create prices --partitions 6 --config cleanup.policy=compact"
            })
    void create(
            @Parameters(paramLabel = "NAME", description = NAME) String name,
            @Option(names = "--partitions", paramLabel = "N", description = "Default: the cluster's.") @Nullable
                    Integer partitions,
            @Option(
                            names = "--replicas",
                            paramLabel = "N",
                            description = "Copies of each partition. Default: the cluster's.")
                    @Nullable
                    Integer replicas,
            @Option(names = "--if-not-exists", description = "Succeed, and change nothing, if it exists.")
                    boolean ifNotExists) {
        NewTopic topic = NewTopic.named(name);
        topic = partitions == null ? topic : topic.withPartitions(partitions);
        topic = replicas == null ? topic : topic.withReplicas(replicas);
        for (Map.Entry<String, String> config : shell.settings().entrySet()) {
            topic = topic.withConfig(config.getKey(), config.getValue());
        }
        if (ifNotExists && !createIfMissing(shell.admin(), topic)) {
            shell.say("Topic '%s' exists already.".formatted(name));
            return;
        }
        if (!ifNotExists) {
            shell.admin().topics().create(topic).join();
        }
        shell.say("Created topic '%s'.".formatted(name));
    }

    @Command(
            name = "list",
            description = "List the topics.",
            footer = {"  tideline topic list", "  tideline topic list --all --format json"})
    void list(@Option(names = "--all", description = "Include the cluster's own.") boolean all) {
        shell.show(Report.of(new ReportTable<>(shell.admin().topics().list().join().stream()
                        .filter(topic -> all || !topic.internal())
                        .toList())
                .column("name", TopicAdmin.Topic::name)
                .column("partitions", topic -> topic.partitions().size())
                .column(
                        "replicas",
                        topic -> topic.partitions().stream()
                                .mapToInt(partition -> partition.replicas().size())
                                .min()
                                .orElse(0))
                .column(
                        "underReplicated",
                        topic -> topic.partitions().stream()
                                .filter(partition -> !partition.outOfSync().isEmpty())
                                .count())));
    }

    @Command(
            name = "describe",
            description = "Show a topic's settings, and each partition's replicas, offsets and size.",
            footer = {"  tideline topic describe orders", "  tideline topic describe orders --all-configs --format json"
            })
    void describe(
            @Parameters(paramLabel = "NAME", description = NAME) String name,
            @Option(names = "--all-configs", description = "Also the settings that the topic leaves to the cluster.")
                    boolean allConfigs) {
        Admin admin = shell.admin();
        TopicAdmin.Topic topic = admin.topics().describe(name).join();
        OffsetRanges offsetRanges = new OffsetRanges(admin, List.of(topic));
        CompletableFuture<Map<TopicPartition, Long>> sizes = unlessDenied(
                offsetRanges.ask(admin.partitions()::sizes), Map.of(), "Sizes need the right to describe the cluster.");
        Map<String, @Nullable String> configs = new TreeMap<>();
        unlessDenied(admin.configs().ofTopic(name), List.of(), "Settings need the right describe-configs on the topic.")
                .join()
                .stream()
                .filter(config -> allConfigs || config.source() == ConfigAdmin.Source.TOPIC)
                .forEach(config -> configs.put(config.name(), config.value()));
        shell.show(new Report()
                .with("name", name)
                .with("id", topic.id())
                .with(
                        "size",
                        sizes.join().isEmpty()
                                ? null
                                : new Size(sizes.join().values().stream()
                                        .mapToLong(Long::longValue)
                                        .sum()))
                .with(
                        "configs",
                        allConfigs && !shell.wantsJson()
                                ? new ReportTable<>(configs.keySet())
                                        .column("config", key -> key)
                                        .column("value", configs::get)
                                : configs)
                .with(
                        "partitions",
                        new ReportTable<>(topic.partitions())
                                .column(
                                        "partition",
                                        partition -> partition.topicPartition().partition())
                                .column(
                                        "leader",
                                        partition -> partition.leader().isPresent()
                                                ? partition.leader().getAsInt()
                                                : null)
                                .column("preferredLeader", TopicAdmin.Partition::preferredLeader)
                                .column("replicas", TopicAdmin.Partition::replicas)
                                .column("inSync", TopicAdmin.Partition::inSync)
                                .column("outOfSync", TopicAdmin.Partition::outOfSync)
                                .column(
                                        "startOffset",
                                        partition -> offsetRanges.starts().get(partition.topicPartition()))
                                .column(
                                        "endOffset",
                                        partition -> offsetRanges.ends().get(partition.topicPartition()))
                                .column(
                                        "size",
                                        partition -> Optional.ofNullable(
                                                        sizes.join().get(partition.topicPartition()))
                                                .map(Size::new)
                                                .orElse(null))));
    }

    @Command(
            name = "alter",
            description = {
                "Add partitions, or change settings. Adding partitions changes where keys go.",
                ConfigChanges.HELP
            },
            footer = {
                "  tideline topic alter orders --partitions 12",
                "  tideline topic alter orders --config retention.ms=3600000"
            })
    void alter(
            @Parameters(paramLabel = "NAME", description = NAME) String name,
            @Option(names = "--partitions", paramLabel = "N", description = "How many it is to have in all.") @Nullable
                    Integer partitions,
            @Mixin ConfigChanges configs) {
        CommandFailure.requireUsage(
                !configs.isEmpty(shell) || partitions != null, "Say what to alter: --partitions, --config or --reset.");
        // Settings first, since they can be changed back if the rest is refused.
        if (!configs.isEmpty(shell)) {
            shell.admin()
                    .configs()
                    .alterTopic(name, shell.settings(), configs.reset())
                    .join();
            shell.say("Changed the settings of topic '%s'.".formatted(name));
        }
        if (partitions != null) {
            shell.admin().topics().grow(name, partitions).join();
            shell.say("Topic '%s' now has %s partitions.".formatted(name, partitions));
        }
    }

    @Command(
            name = "trim",
            description = "Delete a topic's oldest records, for good. It shows the new start offsets, and asks.",
            footer = {
                "  tideline topic trim orders --before 7d --dry-run",
                "  tideline topic trim orders --partition 3 --before-offset 1200",
                "  tideline topic trim dead-letters --all --yes"
            })
    int trim(
            @Parameters(paramLabel = "NAME", description = NAME) String name,
            @Option(names = "--partition", paramLabel = "N", description = "This partition alone.") @Nullable
                    Integer partition,
            @ArgGroup(multiplicity = "1") Trim.Bound bound,
            @Option(names = "--dry-run", description = "Only show the new start offsets.") boolean dryRun,
            @Mixin Confirmation confirmation) {
        return new Trim(shell, name).run(partition, bound, dryRun, confirmation);
    }

    @Command(
            name = "delete",
            description = "Delete a topic, with all its records.",
            footer = {"  tideline topic delete orders", "  tideline topic delete orders --yes"})
    void delete(@Parameters(paramLabel = "NAME", description = NAME) String name, @Mixin Confirmation confirmation) {
        shell.admin().topics().describe(name).join();
        confirmation.require(shell, "Delete topic '%s' and all its records".formatted(name));
        shell.admin().topics().delete(name).join();
        shell.say("Deleted topic '%s'.".formatted(name));
    }

    /** Returns whether it was missing. */
    public static boolean createIfMissing(Admin admin, NewTopic topic) {
        try {
            admin.topics().create(topic).join();
            return true;
        } catch (CompletionException e) {
            if (e.getCause() instanceof RefusedException refusal
                    && refusal.errorName().equals("TOPIC_ALREADY_EXISTS")) {
                return false;
            }
            throw e;
        }
    }

    /** Substitutes a default if authorization fails, so that a user with some rights on a topic still sees the rest. */
    private <T> CompletableFuture<T> unlessDenied(CompletableFuture<T> answer, T otherwise, String notice) {
        return answer.exceptionallyCompose(failure -> {
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
            if (cause instanceof RefusedException refusal && refusal.isForLackOfRights()) {
                shell.say(notice);
                return CompletableFuture.completedFuture(otherwise);
            }
            return CompletableFuture.failedFuture(failure);
        });
    }
}
