package io.tideline.log.journal;

import java.nio.ByteBuffer;

/** One change: a small header that says what it is, and any record bytes. The journal looks into neither. */
public record JournalEntry(ByteBuffer header, ByteBuffer payload) {
    int sizeInBytes() {
        return 2 * Integer.BYTES + header.remaining() + payload.remaining();
    }
}
