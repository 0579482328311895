package io.tideline.cli.shell;

import io.tideline.client.Acks;
import java.util.Locale;
import picocli.CommandLine.TypeConversionException;

/** Acks as Kafka's tools spell them. */
public final class AcksSyntax {
    public static final String LABEL = "0|1|all";
    public static final String HELP =
            "Wait for nobody, for the leader, or for every in-sync replica (also -1). Default: all.";

    private AcksSyntax() {}

    public static Acks parse(String text) {
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "0" -> Acks.NONE;
            case "1" -> Acks.LEADER;
            case "all", "-1" -> Acks.ALL;
            default -> throw new TypeConversionException("'%s' is none of 0, 1, all and -1".formatted(text));
        };
    }
}
