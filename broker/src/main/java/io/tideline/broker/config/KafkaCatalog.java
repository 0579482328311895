package io.tideline.broker.config;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Collections;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Every setting of a Kafka broker. The list is loaded on first use, which a file with only Tideline's keys never
 * causes.
 */
final class KafkaCatalog {
    record Entry(String name, SettingType type, @Nullable String defaultValue) {}

    private static final SortedMap<String, Entry> BY_NAME = read();

    private KafkaCatalog() {}

    /** In order of name. */
    static Collection<Entry> all() {
        return BY_NAME.values();
    }

    static Optional<Entry> named(String name) {
        return Optional.ofNullable(BY_NAME.get(name));
    }

    private static SortedMap<String, Entry> read() {
        SortedMap<String, Entry> byName = new TreeMap<>();
        try (InputStream list =
                Objects.requireNonNull(KafkaCatalog.class.getResourceAsStream("kafka-broker-settings.txt"))) {
            new String(list.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("#"))
                    .forEach(line -> {
                        String[] parts = line.split(" ", 3);
                        byName.put(
                                parts[0],
                                new Entry(
                                        parts[0],
                                        SettingType.valueOf(parts[1]),
                                        parts.length > 2 ? parts[2].substring(1) : null));
                    });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Collections.unmodifiableSortedMap(byName);
    }
}
