package io.tideline.cli.quota;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Bytes a second, as people type them. A bare M, or Mb, could mean two things and is refused. */
final class RateSyntax implements ITypeConverter<Long> {
    private static final Pattern RATE = Pattern.compile(
            "(?<whole>[0-9]{1,15}) ?B?(?:/s)?|(?<number>[0-9]{1,6}(?:\\.[0-9]{1,2})?) ?(?<unit>\\w+)B(?:/s)?");
    private static final Map<String, Long> UNITS = Map.of(
            "k",
            1_000L,
            "K",
            1_000L,
            "M",
            1_000_000L,
            "G",
            1_000_000_000L,
            "Ki",
            1L << 10,
            "Mi",
            1L << 20,
            "Gi",
            1L << 30);

    @Override
    public Long convert(String typed) {
        Matcher parts = RATE.matcher(typed.strip());
        long rate = 0;
        if (parts.matches()) {
            rate = parts.group("whole") != null
                    ? Long.parseLong(parts.group("whole"))
                    : new BigDecimal(parts.group("number"))
                            .multiply(BigDecimal.valueOf(UNITS.getOrDefault(parts.group("unit"), 0L)))
                            .setScale(0, RoundingMode.HALF_UP)
                            .longValueExact();
        }
        if (rate == 0) {
            throw new TypeConversionException(
                    "'%s' is not bytes a second, such as 50000, 500kB or 10MiB".formatted(typed));
        }
        return rate;
    }
}
