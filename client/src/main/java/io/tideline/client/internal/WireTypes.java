package io.tideline.client.internal;

import io.tideline.client.Acks;
import io.tideline.client.Compression;
import io.tideline.client.Header;
import io.tideline.client.Isolation;
import io.tideline.client.Mechanism;
import io.tideline.protocol.record.CompressionType;
import io.tideline.protocol.record.RecordHeader;
import io.tideline.protocol.scram.Scram;
import java.util.Optional;

/** Converts between the public types and the protocol's, which no public signature may name. */
public final class WireTypes {
    private WireTypes() {}

    public static short codeOf(Acks acks) {
        return switch (acks) {
            case NONE -> 0;
            case LEADER -> 1;
            case ALL -> -1;
        };
    }

    public static byte codeOf(Isolation isolation) {
        return switch (isolation) {
            case UNCOMMITTED -> 0;
            case COMMITTED -> 1;
        };
    }

    public static CompressionType typeOf(Compression compression) {
        return CompressionType.valueOf(compression.name());
    }

    /** Empty for {@link Mechanism#PLAIN}. */
    public static Optional<Scram> scramOf(Mechanism mechanism) {
        return Scram.named(mechanism.toString());
    }

    public static RecordHeader toWire(Header header) {
        return new RecordHeader(header.name(), header.value());
    }

    public static Header fromWire(RecordHeader header) {
        return new Header(header.key(), header.value());
    }
}
