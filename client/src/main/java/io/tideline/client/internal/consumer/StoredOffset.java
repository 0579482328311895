package io.tideline.client.internal.consumer;

import io.tideline.client.CommittedOffset;

/** A committed offset as the coordinator stores it, with its leader epoch. */
public record StoredOffset(FetchPosition position, String metadata) {
    static StoredOffset of(FetchPosition position) {
        return new StoredOffset(position, "");
    }

    public CommittedOffset toPublic() {
        return new CommittedOffset(position.offset(), metadata);
    }
}
