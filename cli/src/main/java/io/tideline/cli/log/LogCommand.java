package io.tideline.cli.log;

import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.partition.DiskStorage;
import io.tideline.cli.report.RecordLine;
import io.tideline.cli.report.Report;
import io.tideline.cli.report.ReportTable;
import io.tideline.cli.report.Size;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.client.Header;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.TopicPartition;
import io.tideline.log.disk.DamageException;
import io.tideline.log.segment.Segment;
import io.tideline.log.segment.SegmentDamage;
import io.tideline.log.store.StoppedStore;
import io.tideline.protocol.record.BatchRecord;
import io.tideline.protocol.text.Spelling;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tideline log}. */
@Command(
        name = "log",
        description = "Read a stopped node's data folder.",
        footer = "  tideline log dump tideline-data/node-1/data")
public final class LogCommand {
    /** What one replica was found to hold. */
    private record Finding(StoppedStore.Log log, long batches, long records, List<SegmentDamage> damage) {
        Collection<Segment> segments() {
            return log.state().segmentsBelow(log.state().endOffset());
        }
    }

    private final Shell shell;

    public LogCommand(Shell shell) {
        this.shell = shell;
    }

    @Command(
            name = "dump",
            description = {
                "Verify every batch in a stopped node's data folder, and show what it holds.",
                "It includes what is still in the journal, changes nothing, and exits with 6 if it finds damage."
            },
            footer = {
                "  tideline log dump tideline-data/node-1/data",
                "  tideline log dump tideline-data/node-1/data --topic orders --records"
            })
    int dump(
            @Parameters(paramLabel = "FOLDER", description = "What the node's 'log.dirs' names.") Path path,
            @Option(names = "--topic", paramLabel = "TOPIC", description = "This topic alone.") @Nullable String topic,
            @Option(names = "--partition", paramLabel = "N", description = "Partitions of this number alone.") @Nullable
                    Integer partition,
            @Option(
                            names = "--records",
                            description =
                                    "Print the records, as lines of JSON. Those of aborted transactions are among them, and those from the high watermark on may not be committed.")
                    boolean printsRecords) {
        try (DataFolder folder = DataFolder.openStopped(path)) {
            StoppedStore store = DiskStorage.inspect(folder);
            List<Finding> findings = new ArrayList<>();
            for (StoppedStore.Log log : choose(store.logs(), topic, partition)) {
                findings.add(verify(log, printsRecords));
            }
            List<String> damage = Stream.concat(
                            Stream.of("The journal is damaged, so any log may end sooner than it did.")
                                    .filter(any -> store.journalIsDamaged()),
                            findings.stream()
                                    .flatMap(finding -> finding.damage().stream())
                                    .map(found -> found.getMessage() + "."))
                    .toList();
            if (!printsRecords) {
                shell.show(report(folder, findings, damage.isEmpty()));
            }
            damage.forEach(shell::say);
            return damage.isEmpty() ? Exit.OK : Exit.UNHEALTHY;
        } catch (IOException e) {
            throw new CommandFailure(
                    e instanceof DamageException ? Exit.UNHEALTHY : Exit.REFUSED,
                    "Cannot read the data folder: " + e.getMessage() + ".");
        }
    }

    private static List<StoppedStore.Log> choose(
            List<StoppedStore.Log> logs, @Nullable String topic, @Nullable Integer partition) {
        Set<String> names = logs.stream().map(log -> log.name().topicName()).collect(Collectors.toSet());
        if (topic != null && !names.contains(topic)) {
            throw new CommandFailure(
                    Exit.NOT_FOUND,
                    "This folder has no replica of topic '%s'.%s".formatted(topic, Spelling.suggestion(topic, names)));
        }
        List<StoppedStore.Log> chosen = logs.stream()
                .filter(log -> (topic == null || topic.equals(log.name().topicName()))
                        && (partition == null
                                || partition == log.name().partition().index()))
                .toList();
        if (partition != null && chosen.isEmpty()) {
            throw new CommandFailure(
                    Exit.NOT_FOUND, "This folder has no replica of partition %s.".formatted(partition));
        }
        return chosen;
    }

    private Finding verify(StoppedStore.Log log, boolean printsRecords) throws IOException {
        TopicPartition partition = new TopicPartition(
                log.name().topicName(), log.name().partition().index());
        LongAdder batches = new LongAdder();
        LongAdder records = new LongAdder();
        long start = log.state().startOffset();
        List<SegmentDamage> damage = log.verify(batch -> {
            List<BatchRecord> kept = batch.records().stream()
                    .filter(record -> record.offset() >= start && !batch.isControl())
                    .toList();
            batches.add(batch.endOffset() > start ? 1 : 0);
            records.add(kept.size());
            if (printsRecords) {
                ByteArrayOutputStream lines = new ByteArrayOutputStream();
                kept.forEach(record -> lines.writeBytes(RecordLine.of(new ReceivedRecord<>(
                        partition,
                        record.offset(),
                        record.timestamp(),
                        record.key(),
                        record.value(),
                        record.headers().stream()
                                .map(header -> new Header(header.key(), header.value()))
                                .toList()))));
                shell.write(lines.toByteArray());
            }
            return true;
        });
        return new Finding(log, batches.sum(), records.sum(), damage);
    }

    private static Report report(DataFolder folder, List<Finding> findings, boolean sound) {
        return new Report()
                .with("cluster", folder.clusterId().orElse(null))
                .with("node", folder.nodeId())
                .with("sound", sound)
                .with(
                        "replicas",
                        new ReportTable<>(findings)
                                .column("topic", found -> found.log().name().topicName())
                                .column(
                                        "partition",
                                        found -> found.log().name().partition().index())
                                .column(
                                        "startOffset",
                                        found -> found.log().state().startOffset())
                                .column(
                                        "highWatermark",
                                        found -> found.log().state().highWatermark())
                                .column(
                                        "endOffset",
                                        found -> found.log().state().endOffset())
                                .column(
                                        "lastEpoch",
                                        found -> found.log().state().lastEpoch())
                                .column("segments", found -> found.segments().size())
                                .column("batches", Finding::batches)
                                .column("records", Finding::records)
                                .column(
                                        "size",
                                        found -> new Size(found.segments().stream()
                                                .mapToLong(Segment::sizeBytes)
                                                .sum()))
                                .column(
                                        "damagedAt",
                                        found -> found.damage().stream()
                                                .map(SegmentDamage::offset)
                                                .toList()));
    }
}
