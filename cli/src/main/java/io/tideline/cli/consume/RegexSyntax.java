package io.tideline.cli.consume;

import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Parses a regular expression, with a one-line error message in place of Java's three lines. */
final class RegexSyntax implements ITypeConverter<Pattern> {
    @Override
    public Pattern convert(String typed) {
        try {
            return Pattern.compile(typed);
        } catch (PatternSyntaxException e) {
            throw new TypeConversionException("'%s' is not a regular expression (%s, near column %s): %s"
                    .formatted(
                            typed,
                            e.getDescription(),
                            Math.max(1, Math.min(e.getIndex() + 1, typed.length())),
                            typed.startsWith("*")
                                    ? "write .* for any text"
                                    : "put \\ before a sign that is to match itself"));
        }
    }
}
