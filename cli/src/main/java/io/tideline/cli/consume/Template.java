package io.tideline.cli.consume;

import static io.tideline.cli.consume.LineFormat.orEmpty;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.cli.shell.CommandEnvironment;
import io.tideline.client.Header;
import io.tideline.client.ReceivedRecord;
import io.tideline.protocol.text.Spelling;
import java.io.ByteArrayOutputStream;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** A format string such as <code>%{offset}\t%{value}</code>. A record's own bytes are never read as part of it. */
final class Template implements LineFormat {
    static final class Syntax implements ITypeConverter<Template> {
        @Override
        public Template convert(String typed) {
            return new Template(typed);
        }
    }

    private interface Part {
        byte[] of(ReceivedRecord<byte[], byte[]> record);
    }

    private static final String HEADER = "header:";
    private static final Pattern TOKEN = Pattern.compile("%\\{([^{}]*)}|%%|\\\\[tn\\\\]|[^%\\\\]+");
    private static final Map<String, String> ESCAPES = Map.of("%%", "%", "\\t", "\t", "\\n", "\n", "\\\\", "\\");
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX", Locale.ROOT)
            .withZone(ZoneOffset.UTC);
    private static final Map<String, Part> FIELDS = Map.of(
            "topic", record -> text(record.topic()),
            "partition", record -> text(record.partition()),
            "offset", record -> text(record.offset()),
            "timestamp", record -> text(record.timestampMillis()),
            "time", record -> text(record.timestampMillis() < 0 ? "" : TIME.format(record.timestamp())),
            "key", record -> orEmpty(record.key()),
            "keyBase64", record -> Base64.getEncoder().encode(orEmpty(record.key())),
            "value", record -> orEmpty(record.value()),
            "valueBase64", record -> Base64.getEncoder().encode(orEmpty(record.value())),
            "headers", record -> pairs(record.headers()));

    private final List<Part> parts = new ArrayList<>();

    Template(String typed) {
        Matcher token = TOKEN.matcher(typed);
        boolean hasField = false;
        for (int at = 0; at < typed.length(); at = token.end()) {
            if (!token.region(at, typed.length()).lookingAt()) {
                throw mistake(at, explain(typed.substring(at)));
            }
            if (token.group(1) != null) {
                parts.add(field(token.group(1), at));
                hasField = true;
            } else {
                byte[] literal =
                        ESCAPES.getOrDefault(token.group(), token.group()).getBytes(CommandEnvironment.CHARSET);
                parts.add(record -> literal);
            }
        }
        if (!hasField) {
            throw new TypeConversionException("it has no field, such as %{value}");
        }
    }

    @Override
    public void write(ReceivedRecord<byte[], byte[]> record, ByteArrayOutputStream out) {
        parts.forEach(part -> out.writeBytes(part.of(record)));
        out.write('\n');
    }

    private static Part field(String name, int at) {
        if (name.startsWith(HEADER) && name.length() > HEADER.length()) {
            String wanted = name.substring(HEADER.length());
            return record -> orEmpty(
                    Header.last(record.headers(), wanted).map(Header::value).orElse(null));
        }
        Part part = FIELDS.get(name);
        if (part == null) {
            TreeSet<String> names = new TreeSet<>(FIELDS.keySet());
            names.add(HEADER + "NAME");
            throw mistake(
                    at,
                    "there is no field '%s', so %s"
                            .formatted(
                                    name,
                                    Spelling.nearest(name, names)
                                            .map("try '%s'"::formatted)
                                            .orElse("use one of " + String.join(", ", names))));
        }
        return part;
    }

    private static String explain(String rest) {
        if (rest.startsWith("%{")) {
            return "a field is not closed, so add its }";
        }
        return rest.startsWith("%")
                ? "% starts a field such as %{key}, so write %% for the sign itself"
                : "\\ starts \\t or \\n, so write \\\\ for a backslash";
    }

    private static TypeConversionException mistake(int at, String what) {
        return new TypeConversionException("at column " + (at + 1) + ", " + what);
    }

    private static byte[] pairs(List<Header> headers) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        String between = "";
        for (Header header : headers) {
            out.writeBytes(text(between + header.name() + (header.value() == null ? "" : "=")));
            out.writeBytes(orEmpty(header.value()));
            between = ",";
        }
        return out.toByteArray();
    }

    private static byte[] text(Object value) {
        return value.toString().getBytes(UTF_8);
    }
}
