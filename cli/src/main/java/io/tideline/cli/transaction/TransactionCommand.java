package io.tideline.cli.transaction;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Confirmation;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.client.TopicPartition;
import io.tideline.client.TransactionAdmin;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tideline transaction}. */
@Command(
        name = "transaction",
        description = "List, describe and abort transactions.",
        footer = "  tideline transaction list --open")
public final class TransactionCommand {
    private static final Set<String> UNFINISHED = Set.of("Ongoing", "PrepareCommit", "PrepareAbort");

    private final Shell shell;

    public TransactionCommand(Shell shell) {
        this.shell = shell;
    }

    @Command(
            name = "list",
            description = "List the transactional ids, each with the state of its latest transaction.",
            footer = "  tideline transaction list --open")
    void list(@Option(names = "--open", description = "Only those that readers may be waiting for.") boolean open) {
        shell.show(Report.of(new ReportTable<>(shell.admin().transactions().list().join().stream()
                        .filter(one -> !open || UNFINISHED.contains(one.state()))
                        .toList())
                .column("transactionalId", TransactionAdmin.Listing::id)
                .column("state", TransactionAdmin.Listing::state)
                .column("producerId", TransactionAdmin.Listing::producerId)));
    }

    @Command(
            name = "describe",
            description = "Show an id's latest transaction, and its partitions if it has not ended.",
            footer = "  tideline transaction describe billing-1")
    void describe(@Parameters(paramLabel = "ID", description = "The transactional id.") String id) {
        shell.show(reportOf(shell.admin().transactions().describe(id).join()));
    }

    @Command(
            name = "abort",
            description = {
                "Abort an open transaction through its coordinator, and fence its producer. One that is decided to commit is refused.",
                "With --topic and --partition it is the oldest that is open there. If no coordinator knows that one, it gets a marker in that partition alone."
            },
            footer = {
                "  tideline transaction abort billing-1",
                "  tideline transaction abort --topic orders --partition 3 --dry-run"
            })
    void abort(
            @Parameters(paramLabel = "ID", arity = "0..1", description = "The transactional id.") @Nullable String id,
            @Option(names = "--topic", paramLabel = "TOPIC", description = "Where readers are held back.") @Nullable
                    String topic,
            @Option(names = "--partition", paramLabel = "N", description = "The partition of that topic.") @Nullable
                    Integer partition,
            @Option(names = "--dry-run", description = "Only show the transaction.") boolean dryRun,
            @Mixin Confirmation confirmation) {
        if (id != null && topic == null && partition == null) {
            new AbortRun(shell, confirmation, dryRun).byId(id);
        } else if (id == null && topic != null && partition != null) {
            new AbortRun(shell, confirmation, dryRun).oldestIn(new TopicPartition(topic, partition));
        } else {
            throw new CommandFailure(
                    Exit.USAGE, "Say which transaction: either an ID, or a --topic and a --partition.");
        }
    }

    static Report reportOf(TransactionAdmin.Description found) {
        return new Report()
                .with("transactionalId", found.id())
                .with("state", found.state())
                .with("coordinator", found.coordinator())
                .with("producerId", found.producerId())
                .with("epoch", found.epoch())
                .with("started", found.started().orElse(null))
                .with("timeoutMillis", found.timeout().toMillis())
                .with(
                        "partitions",
                        new ReportTable<>(found.partitions())
                                .column("topic", TopicPartition::topic)
                                .column("partition", TopicPartition::partition));
    }
}
