package io.tideline.testkit;

/** One direction between two parties, each a node or {@link #CLIENTS}. */
record Link(int from, int to) {
    static final int CLIENTS = 0;

    Link reversed() {
        return new Link(to, from);
    }

    boolean touches(int party) {
        return from == party || to == party;
    }
}
