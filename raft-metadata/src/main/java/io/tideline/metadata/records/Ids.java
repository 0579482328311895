package io.tideline.metadata.records;

import io.tideline.protocol.IdText;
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
            if (id.getMostSignificantBits() != 0 && !IdText.of(id).startsWith("-")) {
                return id;
            }
        }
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
