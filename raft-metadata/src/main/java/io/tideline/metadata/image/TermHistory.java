package io.tideline.metadata.image;

import io.tideline.metadata.records.TermRecord;
import org.pcollections.PVector;
import org.pcollections.TreePVector;

/**
 * An image's version, and which controllers' terms led to it. Voters that were restored from a backup count through the
 * same versions again, in terms of other ids, so a node can tell their metadata from what it has seen. Immutable.
 */
public record TermHistory(long version, PVector<TermRecord> terms) {
    /** The id where none is known, as at the first cluster version. */
    public static final long NO_TERM = 0;

    private static final int MAX_TERMS = 1_000;

    /** One version of one history. */
    public record Point(long version, long termId) {
        public static final Point START = new Point(0, NO_TERM);
    }

    static TermHistory at(long version) {
        return new TermHistory(version, TreePVector.empty());
    }

    public Point point() {
        return new Point(
                version, terms.isEmpty() ? NO_TERM : terms.get(terms.size() - 1).getId());
    }

    /** Whether this is known not to have passed through a point. */
    public boolean lacks(Point point) {
        return point.version() > version
                || terms.stream()
                        .filter(term -> term.getFirstVersion() <= point.version())
                        .reduce((earlier, later) -> later)
                        .filter(term -> term.getId() != point.termId())
                        .isPresent();
    }

    TermHistory next(long termId) {
        TermHistory next = new TermHistory(version + 1, terms);
        return termId == point().termId()
                ? next
                : next.with(TermRecord.newBuilder()
                        .setFirstVersion(version + 1)
                        .setId(termId)
                        .build());
    }

    TermHistory with(TermRecord term) {
        return new TermHistory(version, (terms.size() < MAX_TERMS ? terms : terms.minus(0)).plus(term));
    }
}
