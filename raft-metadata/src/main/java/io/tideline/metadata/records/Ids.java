package io.tideline.metadata.records;

import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.UUID;
import java.util.random.RandomGenerator;

/** Makes the ids of topics and clusters, and converts ids to and from their stored form. */
public final class Ids {
    private Ids() {}

    /** An id that Kafka's tools can take as an argument: its text never starts with a dash. */
    public static UUID random(RandomGenerator random) {
        while (true) {
            UUID id = new UUID(random.nextLong(), random.nextLong());
            // Kafka reserves the ids whose high half is zero.
            if (id.getMostSignificantBits() != 0 && !text(id).startsWith("-")) {
                return id;
            }
        }
    }

    /** The 22 characters of base64url by which Kafka shows an id. */
    public static String text(UUID id) {
        ByteBuffer bytes =
                ByteBuffer.allocate(16).putLong(id.getMostSignificantBits()).putLong(id.getLeastSignificantBits());
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.array());
    }

    public static Id encode(UUID id) {
        return Id.newBuilder()
                .setHigh(id.getMostSignificantBits())
                .setLow(id.getLeastSignificantBits())
                .build();
    }

    public static UUID decode(Id id) {
        return new UUID(id.getHigh(), id.getLow());
    }
}
