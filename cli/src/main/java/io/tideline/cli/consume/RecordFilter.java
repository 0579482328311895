package io.tideline.cli.consume;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import io.tideline.client.Header;
import io.tideline.client.ReceivedRecord;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * The filter options of {@code tideline consume}. A record must match all of them. A null key or value matches none.
 */
final class RecordFilter {
    @Option(names = "--key", paramLabel = "TEXT", description = "Only records with exactly this key.")
    private @Nullable String key;

    @Option(
            names = "--key-regex",
            paramLabel = "REGEX",
            converter = RegexSyntax.class,
            description = "Only records in whose key this is found.")
    private @Nullable Pattern keyRegex;

    @Option(names = "--contains", paramLabel = "TEXT", description = "Only records whose value contains this text.")
    private @Nullable String text;

    @Option(
            names = "--value-regex",
            paramLabel = "REGEX",
            converter = RegexSyntax.class,
            description = "Only records in whose value this is found.")
    private @Nullable Pattern valueRegex;

    @Option(
            names = "--header",
            paramLabel = "NAME[=VALUE]",
            description = "Only records with this header. May be repeated.")
    private List<String> headers = new ArrayList<>();

    /** Empty if every record is wanted. */
    List<Predicate<ReceivedRecord<byte[], byte[]>>> conditions() {
        List<Predicate<ReceivedRecord<byte[], byte[]>>> conditions = new ArrayList<>();
        if (key != null) {
            byte[] wanted = key.getBytes(UTF_8);
            conditions.add(record -> Arrays.equals(record.key(), wanted));
        }
        headers.forEach(typed -> conditions.add(hasHeader(typed)));
        if (text != null) {
            Pattern literal = Pattern.compile(text, Pattern.LITERAL);
            conditions.add(record -> isFound(literal, record.value(), record));
        }
        if (keyRegex != null) {
            Pattern regex = keyRegex;
            conditions.add(record -> isFound(regex, record.key(), record));
        }
        if (valueRegex != null) {
            Pattern regex = valueRegex;
            conditions.add(record -> isFound(regex, record.value(), record));
        }
        return conditions;
    }

    private static Predicate<ReceivedRecord<byte[], byte[]>> hasHeader(String typed) {
        String[] parts = typed.split("=", 2);
        CommandFailure.requireUsage(
                !parts[0].isEmpty(), "--header '%s' has no name: write NAME or NAME=VALUE.".formatted(typed));
        if (parts.length == 1) {
            return record ->
                    record.headers().stream().anyMatch(header -> header.name().equals(typed));
        }
        Header wanted = Header.of(parts[0], parts[1]);
        return record -> record.headers().contains(wanted);
    }

    private static boolean isFound(Pattern regex, byte @Nullable [] bytes, ReceivedRecord<byte[], byte[]> record) {
        try {
            return bytes != null && regex.matcher(new String(bytes, UTF_8)).find();
        } catch (StackOverflowError e) {
            // Java's matcher recurses once for each repeat of a group.
            throw new CommandFailure(
                    Exit.USAGE,
                    "'%s' repeats a group too often for offset %s of %s: repeat a class such as [ab] in its place."
                            .formatted(regex, record.offset(), record.topicPartition()));
        }
    }
}
