package io.tideline.cli.report;

import java.util.List;
import java.util.Locale;

/** A number of bytes: rounded for people, and exact for scripts. */
public record Size(long bytes) {
    private static final List<String> UNITS = List.of("KiB", "MiB", "GiB", "TiB", "PiB", "EiB");

    @Override
    public String toString() {
        int power = (Long.SIZE - 1 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10;
        return power == 0
                ? bytes + " B"
                : String.format(Locale.ROOT, "%.1f %s", bytes / Math.pow(1024, power), UNITS.get(power - 1));
    }
}
