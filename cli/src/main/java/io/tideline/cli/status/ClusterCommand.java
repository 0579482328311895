package io.tideline.cli.status;

import io.tideline.cli.cluster.StartCommand;
import io.tideline.cli.deployment.AddHostCommand;
import io.tideline.cli.deployment.InitCommand;
import io.tideline.cli.deployment.IssueClientCommand;
import io.tideline.cli.deployment.RenewCommand;
import io.tideline.cli.node.ClusterOverview;
import io.tideline.cli.node.DrainWatch;
import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Confirmation;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.cli.topic.ConfigChanges;
import io.tideline.client.NodeAdmin;
import io.tideline.client.PartitionAdmin;
import io.tideline.client.TopicAdmin;
import io.tideline.client.TopicPartition;
import io.tideline.client.UnreachableException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code tideline cluster}. The subcommands that create a cluster have packages of their own. */
@Command(
        name = "cluster",
        description =
                "Start a local cluster, set one up for real hosts, or look at, balance and upgrade a running one.",
        subcommands = {
            StartCommand.class,
            InitCommand.class,
            AddHostCommand.class,
            RenewCommand.class,
            IssueClientCommand.class,
            UpgradeCommand.class
        },
        footer = {"  tideline cluster start", "  tideline cluster status"})
public final class ClusterCommand {
    private final Shell shell;

    public ClusterCommand(Shell shell) {
        this.shell = shell;
    }

    Shell shell() {
        return shell;
    }

    @Command(
            name = "status",
            description = "Show the controller, the nodes and the state of the partitions.",
            footer = "  tideline cluster status --bootstrap-server 127.0.0.1:7000")
    void status() {
        shell.show(new ClusterOverview(shell.admin()).status(false));
    }

    @Command(
            name = "health",
            description =
                    "Exit with 0 if there is a controller, every node is up with a good clock and every replica in sync, and otherwise with 6.",
            footer = {"  tideline cluster health", "  tideline cluster health --wait --timeout 5m"})
    int health(
            @Option(names = "--wait", description = "Wait, up to the timeout, for the cluster to be there and healthy.")
                    boolean wait) {
        long deadline = System.nanoTime() + (wait ? shell.timeout().toNanos() : 0);
        List<String> problems = new ArrayList<>();
        shell.until(() -> {
            problems.clear();
            try {
                problems.addAll(new ClusterOverview(shell.admin()).problems());
            } catch (CompletionException e) {
                if (System.nanoTime() - deadline >= 0 || !(e.getCause() instanceof UnreachableException)) {
                    throw e;
                }
                problems.add("The cluster cannot be reached.");
            }
            if (problems.isEmpty() || System.nanoTime() - deadline >= 0) {
                return true;
            }
            shell.progress("Waiting. " + problems.get(0));
            return false;
        });
        shell.show(new Report()
                .with("healthy", problems.isEmpty())
                .with(
                        "problems",
                        shell.wantsJson()
                                ? problems
                                : new ReportTable<>(problems).column("problem", problem -> problem)));
        return problems.isEmpty() ? Exit.OK : Exit.UNHEALTHY;
    }

    @Command(
            name = "alter",
            description = {"Change settings of every node, live.", ConfigChanges.HELP},
            footer = {
                "  tideline cluster alter --config log.retention.ms=86400000",
                "  tideline cluster alter --reset log.retention.ms"
            })
    void alter(@Mixin ConfigChanges configs) {
        CommandFailure.requireUsage(!configs.isEmpty(shell), "Say what to alter: --config or --reset.");
        new ClusterSettings(shell).change(null, configs);
    }

    @Command(
            name = "config",
            description = {
                "Show the settings that have been changed live, or those of one node. With --config K=V or --reset, change them live.",
                ConfigChanges.HELP
            },
            footer = {
                "  tideline cluster config",
                "  tideline cluster config --node 2 --all",
                "  tideline cluster config --config log.retention.ms=86400000",
                "  tideline cluster config --node 2 --reset max.connections"
            })
    void config(
            @Option(names = "--node", paramLabel = "N", description = "This node alone, and not all of them.") @Nullable
                    Integer node,
            @Option(names = "--all", description = "Also show what that node has by default.") boolean all,
            @Mixin ConfigChanges changes) {
        CommandFailure.requireUsage(
                !all || (node != null && changes.isEmpty(shell)),
                "--all shows every setting of one node: give it a --node, and no change.");
        ClusterSettings settings = new ClusterSettings(shell);
        if (!changes.isEmpty(shell)) {
            settings.change(node, changes);
        } else if (node != null) {
            settings.showNode(node, all);
        } else {
            settings.showLive();
        }
    }

    @Command(
            name = "elect-leaders",
            description = "Give partitions back to their preferred leaders now.",
            footer = {
                "  tideline cluster elect-leaders",
                "  tideline cluster elect-leaders --topic orders --partition 3 --unclean"
            })
    int electLeaders(
            @Option(names = "--topic", paramLabel = "TOPIC", description = "This topic alone.") @Nullable String topic,
            @Option(names = "--partition", paramLabel = "N", description = "This partition of it alone.") @Nullable
                    Integer partition,
            @Option(
                            names = "--unclean",
                            description =
                                    "Instead, let a replica that is out of sync lead where there is no leader. This can lose acknowledged records.")
                    boolean unclean,
            @Mixin Confirmation confirmation) {
        CommandFailure.requireUsage(topic != null || partition == null, "--partition needs a --topic.");
        PartitionAdmin admin = shell.admin().partitions();
        if (topic == null && unclean) {
            List<TopicPartition> leaderless = new ClusterOverview(shell.admin())
                    .leaderless().stream()
                            .map(TopicAdmin.Partition::topicPartition)
                            .toList();
            confirmation.require(
                    shell,
                    "Give up, in the %s partitions that have no leader, the records that only replicas which are down have"
                            .formatted(leaderless.size()));
            return report(admin.electUncleanLeaders(leaderless).join());
        }
        if (topic == null) {
            return report(admin.electPreferredLeaders().join());
        }
        List<TopicPartition> partitions = partition == null
                ? shell.admin().topics().describe(topic).join().topicPartitions()
                : List.of(new TopicPartition(topic, partition));
        if (!unclean) {
            return report(admin.electPreferredLeaders(partitions).join());
        }
        confirmation.require(
                shell, "Give up, in topic '%s', the records that only replicas which are down have".formatted(topic));
        return report(admin.electUncleanLeaders(partitions).join());
    }

    @Command(
            name = "balance",
            description =
                    "Let new nodes get their share of the replicas, wait until they have, and give partitions to their preferred leaders. A cluster does all this by itself unless paused.",
            footer = {"  tideline cluster balance", "  tideline cluster balance --pause"})
    int balance(
            @Option(names = "--pause", description = "Instead, begin no more moves to new nodes.") boolean pause,
            @Option(names = "--no-wait", description = "Only end a pause.") boolean noWait) {
        shell.admin().nodes().setBalancing(!pause).join();
        shell.say(
                pause
                        ? "Balancing is paused. Moves under way finish, and decommissioning goes on."
                        : "Balancing is on.");
        if (pause || noWait) {
            return Exit.OK;
        }
        shell.until(this::isBalanced);
        int status = report(shell.admin().partitions().electPreferredLeaders().join());
        shell.show(Report.of(new ClusterOverview(shell.admin()).nodes(false)));
        return status;
    }

    private boolean isBalanced() {
        NodeAdmin.Balance balance = shell.admin().nodes().describeBalance().join();
        List<Integer> owed = balance.nodes().stream()
                .filter(node -> node.live() && ClusterOverview.awaitsShare(node))
                .map(NodeAdmin.Load::id)
                .toList();
        if (owed.isEmpty() && balance.movingPartitions() == 0) {
            return true;
        }
        if (!balance.balancing()) {
            throw new CommandFailure(Exit.REFUSED, "Balancing has been paused meanwhile.");
        }
        shell.progress("Nodes awaiting their share: %s. %s".formatted(owed.size(), DrainWatch.movesIn(balance)));
        return false;
    }

    private int report(PartitionAdmin.Election election) {
        election.failed().forEach((partition, reason) -> shell.say(partition + ": " + reason));
        shell.say("Partitions that have a new leader: %s."
                .formatted(election.elected().size()));
        return election.failed().isEmpty() ? Exit.OK : Exit.REFUSED;
    }
}
