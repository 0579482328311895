package io.tideline.broker.event;

import java.util.List;
import org.slf4j.event.Level;

/**
 * Something that has happened in the cluster.
 *
 * @param text a sentence with no full stop, in which users' text is escaped
 * @param topics those that the text names
 * @param showsSettings whether it shows their settings, or with none named those of the cluster
 */
public record Event(Level level, String text, List<String> topics, boolean showsSettings) {
    public static Event info(String text) {
        return new Event(Level.INFO, text, List.of(), false);
    }

    public static Event warning(String text) {
        return new Event(Level.WARN, text, List.of(), false);
    }
}
