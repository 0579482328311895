package io.tideline.client;

/** A commit for one partition as the coordinator has it, which is with the leader epoch. */
record StoredOffset(Position position, String metadata) {
    static StoredOffset of(Position position) {
        return new StoredOffset(position, "");
    }

    CommittedOffset toPublic() {
        return new CommittedOffset(position.offset(), metadata);
    }
}
