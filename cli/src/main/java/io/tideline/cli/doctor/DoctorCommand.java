package io.tideline.cli.doctor;

import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.client.Diagnosis;
import io.tideline.client.Diagnosis.Finding;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

/** {@code tideline doctor}. */
@Command(
        name = "doctor",
        description = {
            "Find out why a cluster cannot be used from here.",
            "It tries the given addresses and then each node's: name, connection, TLS, protocol, login and identity."
        },
        footer = {"  tideline doctor --config admin.properties", "  tideline doctor -b node-1:9092 --format json"})
public final class DoctorCommand implements Callable<Integer> {
    private record Row(Diagnosis of, Finding finding) {
        @Nullable
        Integer node() {
            return of.node().isPresent() ? of.node().getAsInt() : null;
        }

        String step() {
            return finding.step().name().toLowerCase(Locale.ROOT);
        }

        String result() {
            return !finding.passed() ? "FAILED" : finding.advice().isPresent() ? "warning" : "ok";
        }
    }

    private final Shell shell;

    public DoctorCommand(Shell shell) {
        this.shell = shell;
    }

    @Override
    public Integer call() {
        List<Diagnosis> diagnoses = shell.admin().nodes().diagnose().join();
        List<Row> rows = diagnoses.stream()
                .flatMap(diagnosis -> diagnosis.findings().stream().map(finding -> new Row(diagnosis, finding)))
                .toList();
        ReportTable<Row> table = new ReportTable<>(rows)
                .column("address", row -> row.of().address())
                .column("node", Row::node)
                .column("step", Row::step)
                .column("result", row -> shell.wantsJson() ? row.result().toLowerCase(Locale.ROOT) : row.result())
                .column("detail", row -> row.finding().detail());
        shell.show(Report.of(
                shell.wantsJson()
                        ? table.column("advice", row -> row.finding().advice().orElse(null))
                        : table));
        rows.forEach(row -> row.finding().advice().ifPresent(advice -> advise(row, advice)));
        if (diagnoses.stream().allMatch(Diagnosis::passed)) {
            shell.say("Every address works.");
            return Exit.OK;
        }
        return Exit.UNHEALTHY;
    }

    private void advise(Row row, String advice) {
        String where = row.node() == null
                ? row.of().address()
                : "Node %s at %s".formatted(row.node(), row.of().address());
        shell.say(
                row.finding().passed()
                        ? "%s: %s".formatted(where, advice)
                        : "%s fails at step '%s': %s. %s"
                                .formatted(where, row.step(), row.finding().detail(), advice));
    }
}
