package io.tideline.broker.config;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Turns a node's {@code log.*} settings into the topic settings that they stand in for. */
final class TopicDefaultsOfNode {
    private final SettingValues values;
    private final Map<String, String> byTopicName = new HashMap<>();

    private TopicDefaultsOfNode(SettingValues values) {
        this.values = values;
    }

    /** Only those that were set. Of several for one topic setting, the finest unit wins, as in Kafka. */
    static Map<String, String> of(SettingValues values) {
        TopicDefaultsOfNode defaults = new TopicDefaultsOfNode(values);
        defaults.putMillis("retention.ms", Settings.RETENTION_HOURS, TimeUnit.HOURS);
        defaults.putMillis("retention.ms", Settings.RETENTION_MINUTES, TimeUnit.MINUTES);
        defaults.put("retention.ms", Settings.RETENTION_MS);
        defaults.put("retention.bytes", Settings.RETENTION_BYTES);
        defaults.put("segment.bytes", Settings.SEGMENT_BYTES);
        defaults.putMillis("segment.ms", Settings.ROLL_HOURS, TimeUnit.HOURS);
        defaults.put("segment.ms", Settings.ROLL_MS);
        defaults.put("delete.retention.ms", Settings.CLEANER_DELETE_RETENTION);
        defaults.put("min.compaction.lag.ms", Settings.CLEANER_MIN_LAG);
        defaults.put("max.compaction.lag.ms", Settings.CLEANER_MAX_LAG);
        defaults.put("min.cleanable.dirty.ratio", Settings.CLEANER_MIN_RATIO);
        return Map.copyOf(defaults.byTopicName);
    }

    private void put(String name, Setting<? extends Number> setting) {
        if (values.isSet(setting)) {
            byTopicName.put(name, values.get(setting).toString());
        }
    }

    private void putMillis(String name, Setting<Integer> setting, TimeUnit unit) {
        if (values.isSet(setting)) {
            byTopicName.put(name, Long.toString(Math.max(-1, unit.toMillis(values.get(setting)))));
        }
    }
}
