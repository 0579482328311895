package io.tideline.testkit;

/** One direction between two parties, each a node or {@link #CLIENTS}. */
record NetworkLink(int from, int to) {
    static final int CLIENTS = 0;

    NetworkLink reversed() {
        return new NetworkLink(to, from);
    }

    boolean touches(int party) {
        return from == party || to == party;
    }
}
