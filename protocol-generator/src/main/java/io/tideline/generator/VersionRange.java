package io.tideline.generator;

/** An inclusive range of message versions. */
record VersionRange(int min, int max) {
    static final VersionRange NONE = new VersionRange(0, -1);

    /** Parses the schemas' notation: {@code none}, {@code 3}, {@code 3-7} or {@code 3+}. */
    static VersionRange parse(String text) {
        if (text.equals("none")) {
            return NONE;
        }
        if (text.endsWith("+")) {
            return new VersionRange(Integer.parseInt(text.substring(0, text.length() - 1)), Short.MAX_VALUE);
        }
        int dash = text.indexOf('-');
        int max = Integer.parseInt(text.substring(dash + 1));
        return new VersionRange(dash < 0 ? max : Integer.parseInt(text.substring(0, dash)), max);
    }

    boolean isEmpty() {
        return min > max;
    }

    VersionRange intersect(VersionRange other) {
        int from = Math.max(min, other.min);
        int to = Math.min(max, other.max);
        return from > to ? NONE : new VersionRange(from, to);
    }

    boolean covers(VersionRange other) {
        return intersect(other).equals(other);
    }

    /** A Java condition that {@code version}, known to lie in {@code possible}, lies in this range. */
    String condition(String version, VersionRange possible) {
        if (covers(possible)) {
            return "true";
        }
        if (max >= possible.max) {
            return version + " >= " + min;
        }
        return (min > possible.min ? version + " >= " + min + " && " : "") + version + " <= " + max;
    }

    @Override
    public String toString() {
        return min == max ? "version " + min : "versions " + min + " to " + max;
    }
}
