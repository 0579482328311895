package io.tideline.cli.consume;

import static io.tideline.cli.shell.CommandFailure.requireUsage;

import io.tideline.client.PartitionAdmin;
import io.tideline.client.TopicPartition;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where {@code tideline consume} starts. At most one of these is given. */
final class StartOption {
    @Option(names = "--from-beginning", description = "Start at the oldest record.")
    private boolean beginning;

    @Option(names = "--offset", paramLabel = "N", description = "Start at this offset, in each partition.")
    private @Nullable Long offset;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "Start at an age such as 10m, or a time such as 2030-01-31T09:00Z.")
    private @Nullable Instant since;

    @Option(
            names = "--last",
            paramLabel = "N",
            description = "Start with the last N records that would be printed, of all partitions together.")
    private @Nullable Integer last;

    void check(@Nullable Instant until) {
        requireUsage(offset == null || offset >= 0, "--offset cannot be negative.");
        requireUsage(
                last == null || (last >= 0 && last <= LastRecords.MAX_COUNT),
                "--last must be from 0 to %s: for more, use --since or --offset.".formatted(LastRecords.MAX_COUNT));
        requireUsage(
                since == null || until == null || since.isBefore(until),
                "--since is %s and --until is %s, which leaves no time between them.".formatted(since, until));
    }

    boolean isGiven() {
        return beginning || isPastTheBeginning();
    }

    boolean isPastTheBeginning() {
        return offset != null || since != null || last != null;
    }

    /** The start offsets: those of the oldest records if no option is given. */
    Map<TopicPartition, Long> offsets(
            PartitionAdmin admin, Map<TopicPartition, Long> ends, LastRecords.Scanner scanner) {
        if (since != null) {
            return admin.offsetsAt(ends.keySet(), since).join();
        }
        Map<TopicPartition, Long> starts =
                new HashMap<>(admin.startOffsets(ends.keySet()).join());
        if (last != null) {
            return LastRecords.find(last, starts, ends, scanner);
        }
        if (offset != null) {
            long wanted = offset;
            long greatest = Collections.max(ends.values());
            requireUsage(
                    wanted <= greatest, "--offset %s is past the end, which is at %s.".formatted(wanted, greatest));
            ends.forEach((partition, end) -> starts.merge(partition, Math.min(wanted, end), Math::max));
        }
        return starts;
    }
}
