package io.tideline.broker.event;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.event.Level;

/** The events of one entry of the metadata log, with many of the same kind summarized as one. */
final class ChangeSummary {
    private static final int MAX_OF_A_KIND = 5;

    /** The form has a {@code %s} for whatever it is about, which is one of {@code nouns}. */
    private record Kind(Level level, String form, String nouns, boolean showsSettings) {}

    private record Subject(String topic, Supplier<String> name) {}

    private final List<Event> plain = new ArrayList<>();
    private final Map<Kind, List<Subject>> kinds = new LinkedHashMap<>();

    void add(Level level, String text) {
        plain.add(new Event(level, text, List.of(), false));
    }

    void addSettings(String text) {
        plain.add(new Event(Level.INFO, text, List.of(), true));
    }

    void ofTopic(String form, boolean showsSettings, String topic, Supplier<String> details) {
        addSubject(
                new Kind(Level.INFO, form, "topics", showsSettings),
                new Subject(topic, () -> "topic '%s' (%s)".formatted(topic, details.get())));
    }

    void ofPartition(Level level, String form, String topic, int index) {
        addSubject(new Kind(level, form, "partitions", false), new Subject(topic, () -> topic + "-" + index));
    }

    List<Event> events() {
        List<Event> events = new ArrayList<>(plain);
        kinds.forEach((kind, subjects) -> {
            if (subjects.size() > MAX_OF_A_KIND) {
                Subject first = subjects.get(0);
                String many = "%d %s, such as %s"
                        .formatted(subjects.size(), kind.nouns(), first.name().get());
                events.add(event(kind, many, first));
            } else {
                subjects.forEach(
                        subject -> events.add(event(kind, subject.name().get(), subject)));
            }
        });
        return events;
    }

    private void addSubject(Kind kind, Subject subject) {
        kinds.computeIfAbsent(kind, any -> new ArrayList<>()).add(subject);
    }

    private static Event event(Kind kind, String about, Subject named) {
        return new Event(kind.level(), kind.form().formatted(about), List.of(named.topic()), kind.showsSettings());
    }
}
