package io.tideline.console;

import io.tideline.metadata.topic.TopicCleaning;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Describes a topic's retention and compaction in words. */
final class CleanupDisplay {
    private static final Map<String, Duration> UNITS = Map.of(
            "day", Duration.ofDays(1),
            "hour", Duration.ofHours(1),
            "minute", Duration.ofMinutes(1),
            "second", Duration.ofSeconds(1),
            "millisecond", Duration.ofMillis(1));

    private CleanupDisplay() {}

    static String of(TopicCleaning cleaning) {
        List<String> limits = new ArrayList<>();
        if (cleaning.deletes() && cleaning.retentionMillis() >= 0) {
            limits.add("after " + exactly(cleaning.retentionMillis()));
        }
        if (cleaning.deletes() && cleaning.retentionBytes() >= 0) {
            limits.add("past " + DisplayFormat.bytes(cleaning.retentionBytes()) + " a partition");
        }
        if (limits.isEmpty()) {
            return cleaning.compacts() ? "Compacted" : "Kept for ever";
        }
        return (cleaning.compacts() ? "Compacted, and deleted " : "Deleted ") + String.join(" or ", limits);
    }

    private static String exactly(long millis) {
        Map.Entry<String, Duration> unit = UNITS.entrySet().stream()
                .filter(one -> millis % one.getValue().toMillis() == 0)
                .max(Map.Entry.comparingByValue())
                .orElseThrow();
        return DisplayFormat.count(millis / unit.getValue().toMillis(), unit.getKey());
    }
}
