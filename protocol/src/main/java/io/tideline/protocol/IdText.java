package io.tideline.protocol;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.UUID;

/** The form in which Kafka's tools show the id of a topic or a cluster. */
public final class IdText {
    private IdText() {}

    /** 22 characters of base64url. */
    public static String of(UUID id) {
        ByteBuffer bytes =
                ByteBuffer.allocate(16).putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array());
    }
}
