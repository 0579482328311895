package io.tideline.cli.transaction;

import io.tideline.cli.report.Report;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Confirmation;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.client.TopicPartition;
import io.tideline.client.TransactionAdmin;
import io.tideline.client.TransactionAdmin.Description;
import io.tideline.client.TransactionAdmin.OpenTransaction;
import java.util.List;
import java.util.Optional;

/** One run of {@code tideline transaction abort}. The client repeats these checks after the confirmation. */
final class AbortRun {
    private final Shell shell;
    private final Confirmation confirmation;
    private final boolean dryRun;
    private final TransactionAdmin admin;

    AbortRun(Shell shell, Confirmation confirmation, boolean dryRun) {
        this.shell = shell;
        this.confirmation = confirmation;
        this.dryRun = dryRun;
        this.admin = shell.admin().transactions();
    }

    void byId(String id) {
        throughCoordinator(admin.describe(id).join());
    }

    /** Aborts the oldest open transaction, as that is the one that holds back the last stable offset. */
    void oldestIn(TopicPartition partition) {
        List<OpenTransaction> open = admin.openIn(partition).join();
        if (open.isEmpty()) {
            throw new CommandFailure(Exit.NOT_FOUND, "No transaction is open in %s.".formatted(partition));
        }
        OpenTransaction oldest = open.get(0);
        Optional<Description> owner = admin.ownerOf(oldest).join();
        if (owner.isPresent() && owner.get().includes(partition)) {
            throughCoordinator(owner.get());
        } else {
            withMarker(oldest, owner);
        }
        if (open.size() > 1) {
            shell.say("Later transactions that were open in %s: %s.".formatted(partition, open.size() - 1));
        }
    }

    private void throughCoordinator(Description transaction) {
        transaction.requireAbortable();
        shell.show(TransactionCommand.reportOf(transaction));
        String id = transaction.id();
        if (confirmation.goesAhead(
                shell, dryRun, "Abort the transaction of '%s' and fence its producer".formatted(id))) {
            admin.abort(transaction).join();
            shell.say("Aborted the transaction of '%s', and fenced its producer.".formatted(id));
        }
    }

    private void withMarker(OpenTransaction open, Optional<Description> owner) {
        owner.ifPresent(open::requireAbandonedBy);
        shell.show(new Report()
                .with("transactionalId", owner.map(Description::id).orElse(null))
                .with("state", "Hanging")
                .with("producerId", open.producerId())
                .with("epoch", open.epoch())
                .with("topic", open.partition().topic())
                .with("partition", open.partition().partition())
                .with("firstOffset", open.firstOffset()));
        shell.say("No coordinator knows this transaction, so nothing tells how it has ended in other partitions.");
        Optional<Description> fenced = owner.filter(open::sharesEpochWith);
        Optional<String> alsoAborted = fenced.filter(id -> id.state().equals("Ongoing"))
                .map(id -> "the open transaction of '%s' in %s".formatted(id.id(), id.partitions()));
        // Printed separately, since a dry run and --yes show no prompt.
        alsoAborted.ifPresent(other -> shell.say("Fencing its producer also aborts %s.".formatted(other)));
        String action = "Abort it in " + open.partition()
                + fenced.map(id -> ", and fence the producer of '%s'".formatted(id.id()))
                        .orElse("")
                + alsoAborted.map(other -> ", which also aborts " + other).orElse("");
        if (confirmation.goesAhead(shell, dryRun, action)) {
            admin.abortHanging(open).join();
            shell.say("Aborted the transaction at offset %s of %s.".formatted(open.firstOffset(), open.partition()));
        }
    }
}
