package io.tideline.cli.produce;

import static io.tideline.cli.shell.CommandFailure.requireUsage;

import io.tideline.cli.shell.Separator;
import io.tideline.client.Header;
import io.tideline.client.OutgoingRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.TypeConversionException;

/** The options of {@code tideline produce} that say which record a line becomes. */
final class RecordOptions {
    enum Input {
        TEXT,
        JSON
    }

    enum Field {
        PARTITION,
        TIMESTAMP
    }

    static final class HeaderSyntax implements ITypeConverter<Header> {
        @Override
        public Header convert(String typed) {
            int nameEnd = typed.indexOf('=');
            if (nameEnd <= 0) {
                throw new TypeConversionException("'%s' is not NAME=VALUE".formatted(typed));
            }
            return Header.of(typed.substring(0, nameEnd), typed.substring(nameEnd + 1));
        }
    }

    @Option(
            names = "--input",
            paramLabel = "text|json",
            description =
                    "With json, each line is a whole record, as 'consume --format json' writes it. Default: text.")
    private Input input = Input.TEXT;

    @Option(
            names = "--key-separator",
            paramLabel = "S",
            description = "What comes before the first S of a line is its key. " + Separator.HELP)
    private @Nullable Separator separator;

    @Option(names = "--tombstones", description = "Each line is a key, and is sent with a null value.")
    private boolean tombstones;

    @Option(
            names = "--header",
            paramLabel = "NAME=VALUE",
            converter = HeaderSyntax.class,
            description = "Add this to every record. May be repeated.")
    private List<Header> headers = new ArrayList<>();

    @Option(names = "--partition", paramLabel = "N", description = "Send every record to this partition.")
    private @Nullable Integer partition;

    @Option(
            names = "--ignore",
            paramLabel = "FIELD",
            split = ",",
            description = "Do not copy the JSON's partition, or its timestamp.")
    private Set<Field> ignored = EnumSet.noneOf(Field.class);

    /** Refuses options that do not go together. */
    LineSyntax syntax() {
        requireUsage(partition == null || partition >= 0, "--partition cannot be negative.");
        if (isJson()) {
            requireUsage(
                    separator == null && !tombstones,
                    "With --input json each line has its own key and value: leave out --key-separator and --tombstones.");
            return new JsonLineSyntax();
        }
        requireUsage(ignored.isEmpty(), "--ignore needs --input json.");
        if (separator != null) {
            requireUsage(!tombstones, "With --tombstones the whole line is the key: leave out --key-separator.");
            return LineSyntax.keysAndValues(separator);
        }
        return tombstones ? LineSyntax.tombstones() : LineSyntax.values();
    }

    boolean keepsTimestamps() {
        return !ignored.contains(Field.TIMESTAMP);
    }

    boolean isJson() {
        return input == Input.JSON;
    }

    @Nullable
    Integer partition() {
        return partition;
    }

    OutgoingRecord<byte[], byte[]> apply(InputRecord line, String topic, int partitions) throws BadLine {
        OutgoingRecord<byte[], byte[]> record = OutgoingRecord.of(topic, line.key(), line.value());
        if (!line.headers().isEmpty() || !headers.isEmpty()) {
            record = record.withHeaders(line.headers()).withHeaders(headers);
        }
        if (line.timestamp() != null && keepsTimestamps()) {
            record = line.timestamp().isBefore(Instant.EPOCH)
                    ? record.withoutTimestamp()
                    : record.withTimestamp(line.timestamp());
        }
        if (partition != null) {
            return record.withPartition(partition);
        }
        if (line.partition() == null || ignored.contains(Field.PARTITION)) {
            return record;
        }
        if (line.partition() >= partitions) {
            throw new BadLine("Topic '%s' has no partition %s: add partitions, or use --ignore partition."
                    .formatted(topic, line.partition()));
        }
        return record.withPartition(line.partition());
    }
}
