package io.tideline.cli.group;

import io.tideline.cli.shell.CommandFailure;
import io.tideline.client.PartitionAdmin;
import io.tideline.client.TopicPartition;
import io.tideline.protocol.offset.OffsetRange;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where {@code tideline group reset} puts a group. Exactly one of these is given. */
final class ResetTarget {
    @Option(names = "--to-earliest", description = "The oldest record.")
    private boolean earliest;

    @Option(names = "--to-latest", description = "The end.")
    private boolean latest;

    @Option(names = "--to-offset", paramLabel = "N", description = "This offset, or the nearest that exists.")
    private @Nullable Long offset;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "An age such as 10m, or a time such as 2030-01-31T09:00Z.")
    private @Nullable Instant since;

    @Option(names = "--shift-by", paramLabel = "N", description = "This many offsets on, or back if negative.")
    private int shift;

    Map<TopicPartition, Long> offsets(
            PartitionAdmin admin, List<TopicPartition> partitions, Map<TopicPartition, Long> committed) {
        if (since != null) {
            return admin.offsetsAt(partitions, since).join();
        }
        CommandFailure.requireUsage(offset == null || offset >= 0, "--to-offset cannot be negative.");
        Map<TopicPartition, Long> offsets = new TreeMap<>();
        Map<TopicPartition, Long> ends = admin.endOffsets(partitions).join();
        admin.startOffsets(partitions).join().forEach((partition, start) -> {
            long end = Objects.requireNonNull(ends.get(partition));
            long wanted = earliest
                    ? start
                    : latest ? end : offset != null ? offset : committed.getOrDefault(partition, start) + shift;
            offsets.put(partition, new OffsetRange(start, end).nearest(wanted));
        });
        return offsets;
    }
}
