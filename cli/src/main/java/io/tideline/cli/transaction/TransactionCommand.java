package io.tideline.cli.transaction;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.Table;
import io.tideline.cli.shell.Shell;
import io.tideline.client.TopicPartition;
import io.tideline.client.TransactionAdmin;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tideline transaction}. */
@Command(
        name = "transaction",
        description = "List and describe transactions.",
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
        shell.show(Report.of(new Table<>(shell.admin().transactions().list().join().stream()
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
        TransactionAdmin.Description found =
                shell.admin().transactions().describe(id).join();
        shell.show(new Report()
                .with("transactionalId", id)
                .with("state", found.state())
                .with("coordinator", found.coordinator())
                .with("producerId", found.producerId())
                .with("epoch", found.epoch())
                .with("started", found.started().orElse(null))
                .with("timeoutMillis", found.timeout().toMillis())
                .with(
                        "partitions",
                        new Table<>(found.partitions())
                                .column("topic", TopicPartition::topic)
                                .column("partition", TopicPartition::partition)));
    }
}
