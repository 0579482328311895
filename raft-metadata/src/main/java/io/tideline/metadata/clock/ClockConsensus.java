package io.tideline.metadata.clock;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;

/**
 * Compares the wall clocks that nodes report in their heartbeats, for one controller. Its own times are by the controller's
 * monotonic clock, so the controller's wall clock counts for no more than any other. It belongs to one thread.
 */
public final class ClockConsensus {
    /** Well above the three seconds that a heartbeat can be delayed by before its session ends. */
    public static final long FAR_MILLIS = 10_000;

    private static final long SAMPLE_LIFE_MILLIS = 2_000;

    /** Shorter than a new node waits for its leaderships, and longer than a new controller waits for heartbeats. */
    private static final long VERDICT_MILLIS = 2_000;

    /**
     * A clock that has jumped votes only once the older samples are gone, or two that are wrong in turn could be a
     * majority.
     */
    private record Sample(long offsetMillis, OptionalLong agreedOffsetMillis, long takenMillis, long votesFromMillis) {}

    private record Finding(boolean isOff, long sinceMillis) {}

    private final Map<Integer, Sample> samples = new HashMap<>();
    private final Map<Integer, Finding> findings = new HashMap<>();

    public void heard(int nodeId, ClockReport report, long nowMillis) {
        long offsetMillis = report.wallMillis() - nowMillis;
        OptionalLong agreedOffsetMillis =
                report.agreedMillis().stream().map(millis -> millis - nowMillis).findAny();
        Sample earlier = samples.get(nodeId);
        long expectedMillis = earlier == null ? agreedOffsetMillis.orElse(offsetMillis) : earlier.offsetMillis();
        long votesFromMillis = earlier == null ? nowMillis : earlier.votesFromMillis();
        if (Math.abs(offsetMillis - expectedMillis) > FAR_MILLIS) {
            votesFromMillis = nowMillis + SAMPLE_LIFE_MILLIS;
        }
        samples.put(nodeId, new Sample(offsetMillis, agreedOffsetMillis, nowMillis, votesFromMillis));
    }

    /**
     * The median, if most of the clocks that are heard lie near it. One clock is enough only in a cluster of one node. Without such
     * a majority, a time that was agreed earlier stands for as long as some clock keeps to it.
     */
    public OptionalLong read(int clusterSize, long nowMillis) {
        samples.values().removeIf(sample -> nowMillis - sample.takenMillis() > SAMPLE_LIFE_MILLIS);
        findings.keySet().retainAll(samples.keySet());
        long[] offsets = samples.values().stream()
                .filter(sample -> sample.votesFromMillis() <= nowMillis)
                .mapToLong(Sample::offsetMillis)
                .sorted()
                .toArray();
        if (offsets.length == 0) {
            return OptionalLong.empty();
        }
        long median = offsets[(offsets.length - 1) / 2];
        long near = countNear(median, offsets);
        if (2 * near > offsets.length && near >= Math.min(2, clusterSize)) {
            return OptionalLong.of(nowMillis + median);
        }
        return samples.values().stream()
                .flatMapToLong(sample -> sample.agreedOffsetMillis().stream())
                .filter(earlier -> countNear(earlier, offsets) > 0)
                .map(earlier -> nowMillis + earlier)
                .max();
    }

    /**
     * Whether a node's clock should now count as off. Where clocks are heard and no majority agrees, all do.
     *
     * @param reading what {@link #read} has just returned
     * @param wasOff what the metadata says. Such a clock has to come back half way, so that one at the limit does not flap.
     */
    public boolean isOff(int nodeId, OptionalLong reading, boolean wasOff, long nowMillis) {
        Sample sample = samples.get(nodeId);
        if (sample == null || (reading.isEmpty() && samples.size() == 1)) {
            return wasOff;
        }
        boolean seemsOff = reading.isEmpty()
                || Math.abs(nowMillis + sample.offsetMillis() - reading.getAsLong())
                        > (wasOff ? FAR_MILLIS / 2 : FAR_MILLIS);
        Finding finding = findings.merge(
                nodeId,
                new Finding(seemsOff, nowMillis),
                (earlier, fresh) -> earlier.isOff() == seemsOff ? earlier : fresh);
        return nowMillis - finding.sinceMillis() >= VERDICT_MILLIS ? seemsOff : wasOff;
    }

    private static long countNear(long offsetMillis, long[] offsets) {
        return Arrays.stream(offsets)
                .filter(other -> Math.abs(other - offsetMillis) <= FAR_MILLIS)
                .count();
    }
}
