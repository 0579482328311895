package io.tideline.console;

import io.tideline.metadata.image.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** A page of a topic's committed records, from one partition or from all. */
record RecordsPage(
        String topic,
        String topicHref,
        String sendHref,
        Controls controls,
        boolean following,
        String problem,
        List<String> notes,
        boolean heldBack,
        List<RecordDisplay> records,
        boolean any,
        String emptiness,
        Optional<Scan> scan,
        RecordListing listing) {

    /** Each step of a scan takes about two seconds. After this many, the user has to ask for more. */
    private static final int MAX_UNATTENDED_STEPS = 30;

    private static final int MAX_HELD_PARTITIONS_NAMED = 3;

    record Controls(
            String partition,
            String partitionHint,
            List<SelectOption> starts,
            String position,
            List<SelectOption> formats,
            String sought,
            List<SelectOption> scopes) {}

    /** A page that ran out of time. The browser continues the scan by itself while it has nothing to show. */
    record Scan(String progress, long done, long total, String href, boolean goesOn) {}

    static View of(Viewer viewer) {
        Topic topic = viewer.topic();
        viewer.allowedActions().requireReading(topic);
        RecordQuery query = new RecordQuery(viewer);
        RecordQuery.Start start = RecordQuery.Start.POSITION;
        RecordListing listing = RecordListing.NONE;
        ProblemException problem = null;
        try {
            start = query.start();
            listing = viewer.followingLeaders(current -> new RecordLister(current).read());
        } catch (ProblemException refused) {
            problem = refused;
        }
        boolean following = start == RecordQuery.Start.LIVE;
        // Such a page can only grow at its end, whereas one of the newest records would turn into a live one.
        boolean awaitsTransaction = !start.showsNewestFirst()
                && !query.isSearch()
                && !listing.heldBack().isEmpty();
        List<RecordDisplay> records = listing.records().stream()
                .map(placed -> RecordDisplay.of(viewer, placed))
                .toList();
        View view = new View(
                "records",
                topic.name() + ": records",
                "/topics",
                following || awaitsTransaction ? 1_000 : 0,
                new RecordsPage(
                        topic.name(),
                        Links.topic(topic.name()),
                        viewer.allowedActions().sending(topic) ? Links.to("/send-record", "topic", topic.name()) : "",
                        controlsOf(viewer, topic, start),
                        following,
                        problem == null ? "" : Objects.requireNonNull(problem.getMessage()),
                        notesOn(viewer, topic, listing),
                        !listing.heldBack().isEmpty(),
                        records,
                        !records.isEmpty(),
                        problem == null && records.isEmpty() ? emptinessOf(query, listing) : "",
                        scanOf(viewer, listing),
                        listing));
        return problem == null ? view : view.withStatus(problem.status());
    }

    private static Controls controlsOf(Viewer viewer, Topic topic, RecordQuery.Start start) {
        return new Controls(
                viewer.field("partition"),
                topic.partitions().size() <= RecordQuery.MAX_PARTITIONS ? "All" : "0",
                SelectOption.among(
                        start.value(),
                        "live",
                        "Newest, live",
                        "newest",
                        "Newest",
                        "oldest",
                        "Oldest",
                        "position",
                        "From the offset or time"),
                start == RecordQuery.Start.POSITION ? viewer.field("position") : "",
                RecordDisplay.formats(viewer),
                viewer.request().field("find"),
                SelectOption.among(
                        viewer.field("in"),
                        "text",
                        "Part of a key or value",
                        "key",
                        "The whole key",
                        "hex-key",
                        "The whole key, in hex"));
    }

    private static List<String> notesOn(Viewer viewer, Topic topic, RecordListing listing) {
        List<String> notes = new ArrayList<>();
        if (topic.partitions().size() > RecordQuery.MAX_PARTITIONS
                && viewer.field("partition").isEmpty()) {
            notes.add(
                    "This is partition 0 alone. A topic of more than %d partitions is shown and searched one at a time."
                            .formatted(RecordQuery.MAX_PARTITIONS));
        }
        if (listing.passedOver()) {
            notes.add("Records arrive faster than this page shows them. Earlier leads through all of them.");
        }
        listing.heldBack().entrySet().stream()
                .limit(MAX_HELD_PARTITIONS_NAMED)
                .forEach(held -> notes.add(
                        "An open transaction holds back partition %d from offset %s to its end at %s. What is committed there shows once the transaction has ended."
                                .formatted(
                                        held.getKey(),
                                        DisplayFormat.number(held.getValue().getStableOffset()),
                                        DisplayFormat.number(held.getValue().getHighWatermark()))));
        int more = listing.heldBack().size() - MAX_HELD_PARTITIONS_NAMED;
        if (more > 0) {
            notes.add("The same goes for " + DisplayFormat.count(more, "more partition") + ".");
        }
        return notes;
    }

    private static String emptinessOf(RecordQuery query, RecordListing listing) {
        if (!listing.onwardHref().isEmpty()) {
            return "";
        } else if (query.isSearch()) {
            boolean isWhole =
                    listing.earlierHref().isEmpty() && listing.laterHref().isEmpty();
            return (isWhole ? "No committed record matches “%s”." : "No further record matches “%s”.")
                    .formatted(DisplayFormat.brief(query.sought()));
        } else if (!listing.heldBack().isEmpty()) {
            return "";
        } else if (query.start() == RecordQuery.Start.LIVE) {
            return listing.earlierHref().isEmpty()
                    ? "No records yet. They show up here as they are committed."
                    : "The newest offsets hold only aborted or compacted records. Earlier goes on from there.";
        }
        return "There are no further committed records in this direction.";
    }

    private static Optional<Scan> scanOf(Viewer viewer, RecordListing listing) {
        if (listing.onwardHref().isEmpty()) {
            return Optional.empty();
        }
        long step = viewer.number("step", "The step", 0, MAX_UNATTENDED_STEPS).orElse(0) + 1;
        boolean goesOn = listing.records().isEmpty() && step < MAX_UNATTENDED_STEPS;
        return Optional.of(new Scan(
                "%s of %s are left to read."
                        .formatted(
                                DisplayFormat.number(listing.offsetsLeft()),
                                DisplayFormat.count(listing.offsetsInAll(), "offset")),
                listing.offsetsInAll() - listing.offsetsLeft(),
                listing.offsetsInAll(),
                listing.onwardHref() + (goesOn ? "&step=" + step : ""),
                goesOn));
    }
}
