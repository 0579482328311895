package io.tideline.cli.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.cli.report.Report;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.TextFile;
import io.tideline.client.CommittedOffset;
import io.tideline.client.TopicPartition;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A group's offsets as lines of {@code topic,partition,offset}, followed by {@code metadata=TEXT} where a commit has some.
 * The text is URL-encoded, so no field can hold a delimiter or a quote.
 */
final class OffsetsFile {
    /** One offset, and where the file has it. */
    record Entry(CommittedOffset commit, TextFile.Line line) {
        long offset() {
            return commit.offset();
        }
    }

    private static final int MAX_FILE_BYTES = 16 << 20;
    private static final List<String> COLUMNS = List.of("topic", "partition", "offset");

    /** Without this prefix, the end of an offset that is written as {@code 1,200} would be taken for metadata. */
    private static final String METADATA = "metadata=";

    private static final Pattern DELIMITER = Pattern.compile("[,;\t]");
    private static final Pattern QUOTED = Pattern.compile("\"(.*)\"");
    private static final Pattern TOPIC = Pattern.compile("[a-zA-Z0-9._-]{1,249}");

    /** Not {@code 5.000}, which may be five thousand. */
    private static final Pattern WHOLE_NUMBER = Pattern.compile("([0-9]{1,18})(\\.00?)?");

    private OffsetsFile() {}

    static String toText(Map<TopicPartition, CommittedOffset> offsets) {
        return offsets.entrySet().stream()
                .map(entry -> entry.getKey().topic() + "," + entry.getKey().partition() + "," + toText(entry.getValue())
                        + "\n")
                .collect(Collectors.joining());
    }

    /** In order of partition. A line that names the columns gives their order. */
    static Map<TopicPartition, Entry> read(Path file) {
        Map<TopicPartition, Entry> entries = new TreeMap<>();
        List<String> columns = COLUMNS;
        for (TextFile.Line line : TextFile.read(file, MAX_FILE_BYTES)) {
            if (line.text().startsWith("[") || line.text().startsWith("{")) {
                throw line.refuse("this is JSON, so export the offsets again without --format json");
            }
            List<String> fields = fieldsOf(line);
            String metadata = "";
            if (!fields.isEmpty() && fields.get(fields.size() - 1).startsWith(METADATA)) {
                metadata = metadataOf(line, fields.get(fields.size() - 1));
                fields = fields.subList(0, fields.size() - 1);
            }
            List<String> names =
                    fields.stream().map(field -> field.toLowerCase(Locale.ROOT)).toList();
            if (fields.isEmpty() || line.text().matches("\"?sep=.?\"?")) {
                continue;
            }
            if (names.containsAll(COLUMNS)) {
                columns = names;
            } else if (fields.size() > columns.size()
                    || !columns.subList(0, fields.size()).containsAll(COLUMNS)) {
                throw line.refuse("it has %s field%s, so write it as %s"
                        .formatted(fields.size(), fields.size() == 1 ? "" : "s", String.join(",", columns)));
            } else {
                add(entries, line, fields, columns, metadata);
            }
        }
        CommandFailure.requireUsage(
                !entries.isEmpty(), "Cannot use %s: it has no line of topic,partition,offset.".formatted(file));
        return entries;
    }

    private static String toText(CommittedOffset commit) {
        return commit.offset()
                + (commit.metadata().isEmpty() ? "" : "," + METADATA + URLEncoder.encode(commit.metadata(), UTF_8));
    }

    private static String metadataOf(TextFile.Line line, String field) {
        try {
            return URLDecoder.decode(field.substring(METADATA.length()), UTF_8);
        } catch (IllegalArgumentException e) {
            throw line.refuse("the metadata has a % without two hexadecimal digits, so write it as %25");
        }
    }

    private static void add(
            Map<TopicPartition, Entry> entries,
            TextFile.Line line,
            List<String> fields,
            List<String> columns,
            String metadata) {
        String topic = fields.get(columns.indexOf("topic"));
        if (!TOPIC.matcher(topic).matches()) {
            throw line.refuse("'%s' is no topic's name, which has only letters, digits, dots, dashes and underscores"
                    .formatted(Report.excerpt(topic)));
        }
        TopicPartition partition = new TopicPartition(
                topic, (int) number(line, "partition", fields.get(columns.indexOf("partition")), Integer.MAX_VALUE));
        long offset = number(line, "offset", fields.get(columns.indexOf("offset")), Long.MAX_VALUE);
        CommittedOffset commit = new CommittedOffset(offset, metadata);
        Entry earlier = entries.putIfAbsent(partition, new Entry(commit, line));
        if (earlier != null && !earlier.commit().equals(commit)) {
            throw line.refuse("line %s gives %s %s, so remove one of them"
                    .formatted(
                            earlier.line().number(),
                            partition,
                            earlier.offset() == offset ? "other metadata" : "another offset"));
        }
    }

    /** Drops the empty fields at the end, with which a spreadsheet pads its rows. */
    private static List<String> fieldsOf(TextFile.Line line) {
        // Only the first kind of delimiter in the line counts, or 1,200 between semicolons would be two fields.
        Matcher delimiter = DELIMITER.matcher(line.text());
        List<String> fields = Stream.of(line.text().split(delimiter.find() ? delimiter.group() : ",", -1))
                .map(TextFile::trim)
                .map(field -> QUOTED.matcher(field).matches() ? field.substring(1, field.length() - 1) : field)
                .map(TextFile::trim)
                .toList();
        int count = fields.size();
        while (count > 0 && fields.get(count - 1).isEmpty()) {
            count--;
        }
        return fields.subList(0, count);
    }

    private static long number(TextFile.Line line, String column, String field, long most) {
        Matcher digits = WHOLE_NUMBER.matcher(field);
        if (!digits.matches() || Long.parseLong(digits.group(1)) > most) {
            throw line.refuse("the %s is '%s', so write it as a whole number from 0, in digits alone"
                    .formatted(column, Report.excerpt(field)));
        }
        return Long.parseLong(digits.group(1));
    }
}
