package io.tideline.cli.quota;

import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Parses a number above 0. Three decimals could be a thousands separator, and are refused. */
final class AmountSyntax implements ITypeConverter<Double> {
    private static final Pattern AMOUNT = Pattern.compile("[0-9]{1,9}(\\.[0-9]{1,2})?");

    @Override
    public Double convert(String typed) {
        double amount = AMOUNT.matcher(typed.strip()).matches() ? Double.parseDouble(typed) : 0;
        if (amount == 0) {
            throw new TypeConversionException("'%s' is not a number above 0, such as 50 or 0.25".formatted(typed));
        }
        return amount;
    }
}
