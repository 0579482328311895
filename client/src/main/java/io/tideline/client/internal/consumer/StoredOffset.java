package io.tideline.client.internal.consumer;

import io.tideline.client.CommittedOffset;

/** A commit for one partition as the coordinator has it, which is with the leader epoch. */
public record StoredOffset(FetchPosition position, String metadata) {
    static StoredOffset of(FetchPosition position) {
        return new StoredOffset(position, "");
    }

    public CommittedOffset toPublic() {
        return new CommittedOffset(position.offset(), metadata);
    }
}
