package io.tideline.client;

import io.tideline.protocol.Spelling;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The lines of a client file. As with librdkafka, a value is the rest of its line, so a password needs no escapes. Only
 * what exists in Java's spelling alone is read as Java would. No message quotes a line, as any may hold a secret.
 */
final class ClientFile {
    /** One line, under the key as it was typed. */
    record Entry(String key, String value, String origin) {
        IllegalArgumentException refuse(String reason) {
            return new IllegalArgumentException("Cannot use %s in %s: %s.".formatted(key, origin, reason));
        }

        @Override
        public String toString() {
            return key;
        }
    }

    private static final Set<String> KEYS = Set.of(
            "bootstrap.servers",
            "client.id",
            "security.protocol",
            "ssl.ca.location",
            "ssl.ca.pem",
            "ssl.certificate.location",
            "ssl.key.location",
            "ssl.key.password",
            "ssl.endpoint.identification.algorithm",
            "enable.ssl.certificate.verification",
            "sasl.mechanism",
            "sasl.username",
            "sasl.password");
    private static final Set<String> JAVA_KEYS = Set.of(
            "sasl.jaas.config",
            "ssl.truststore.type",
            "ssl.truststore.location",
            "ssl.truststore.certificates",
            "ssl.keystore.type",
            "ssl.keystore.location");
    private static final Map<String, String> ALIASES =
            Map.of("metadata.broker.list", "bootstrap.servers", "sasl.mechanisms", "sasl.mechanism");

    /** Spaces of every width, and marks that editors do not show, the byte-order mark among them. */
    private static final Pattern INVISIBLE_EDGES = Pattern.compile("^[\\s\\h\\p{Cf}]+|[\\s\\h\\p{Cf}]+$");

    private static final Pattern ASSIGNMENT = Pattern.compile("([^=:]+)[=:](.*)", Pattern.DOTALL);
    private static final Pattern LIKE_A_KEY = Pattern.compile("[a-z]+(\\.[a-z]+)+");
    private static final Pattern QUOTED = Pattern.compile("[\"'`\\p{Pi}„].*[\"'`\\p{Pi}\\p{Pf}]");
    private static final Pattern TRAILING_COMMENT = Pattern.compile("\\h(#|;|!|//)|#\\h");

    private final Path file;
    private final Map<String, Entry> entries = new HashMap<>();

    ClientFile(Path file) {
        this.file = file;
        List<String> lines = read(file).lines().map(ClientFile::trim).toList();
        int next = 0;
        while (next < lines.size()) {
            String line = lines.get(next++);
            if (line.isEmpty() || line.startsWith("#") || line.startsWith("!")) {
                continue;
            }
            String origin = file + ", line " + next;
            Matcher parts = ASSIGNMENT.matcher(line);
            if (!parts.matches()) {
                throw new IllegalArgumentException(
                        "Cannot read %s: write it as KEY=VALUE, or start it with # if it is a comment."
                                .formatted(origin));
            }
            String key = requireKnown(trim(parts.group(1)), origin);
            StringBuilder value = new StringBuilder(trim(parts.group(2)));
            // Only these, lest a Windows path swallow the next line and an error show it.
            while ((JAVA_KEYS.contains(key) || key.equals("ssl.ca.pem"))
                    && !key.endsWith(".location")
                    && value.toString().endsWith("\\")
                    && next < lines.size()) {
                value.deleteCharAt(value.length() - 1).append(lines.get(next++));
            }
            add(new Entry(key, decode(new Entry(key, value.toString(), origin)), origin));
        }
    }

    Optional<Entry> get(String key) {
        return Optional.ofNullable(entries.get(key));
    }

    /** The one of several ways to say a thing that the file uses. */
    Optional<Entry> oneOf(String... keys) {
        List<Entry> found = Stream.of(keys).flatMap(key -> get(key).stream()).toList();
        if (found.size() > 1) {
            throw found.get(1).refuse(found.get(0).key() + " is set too, so remove one of them");
        }
        return found.stream().findFirst();
    }

    Path pathIn(Entry entry) {
        return file.resolveSibling(entry.value());
    }

    private void add(Entry entry) {
        Entry earlier = entries.put(ALIASES.getOrDefault(entry.key(), entry.key()), entry);
        if (earlier != null && !earlier.value().equals(entry.value())) {
            throw entry.refuse("an earlier line gives it another value, so remove one of them");
        }
    }

    private static boolean isVerbatim(String key) {
        return key.endsWith(".password") || key.equals("sasl.username");
    }

    private static String decode(Entry entry) {
        String value = entry.value();
        if (isVerbatim(entry.key())) {
            return value;
        }
        if (!entry.key().equals("sasl.jaas.config")) {
            if (QUOTED.matcher(value).matches()) {
                throw entry.refuse("quotes would become part of the value, so remove them");
            } else if (TRAILING_COMMENT.matcher(value).find()) {
                throw entry.refuse("a comment cannot follow a value, so move it to a line of its own");
            }
        }
        if (!JAVA_KEYS.contains(entry.key()) && !entry.key().equals("ssl.ca.pem")) {
            // Properties.store escapes these two wherever they stand.
            return value.replace("\\:", ":").replace("\\=", "=");
        }
        Properties unescaped = new Properties();
        try {
            unescaped.load(new StringReader("value=" + value));
        } catch (IllegalArgumentException e) {
            throw entry.refuse("a backslash starts an escape here, so double it");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return unescaped.getProperty("value", "");
    }

    private static String requireKnown(String key, String origin) {
        if (KEYS.contains(key) || JAVA_KEYS.contains(key) || ALIASES.containsKey(key)) {
            return key;
        }
        if (key.equals("ssl.truststore.password") || key.equals("ssl.keystore.password")) {
            throw new Entry(key, "", origin).refuse(ClientFileOptions.ONLY_PEM);
        }
        String suggestion = Spelling.suggestion(
                key, Stream.concat(KEYS.stream(), JAVA_KEYS.stream()).sorted().toList());
        // What stands before a = may be the second half of a password.
        String named = LIKE_A_KEY.matcher(key).matches() ? " '" + key + "'" : " like this one";
        throw new IllegalArgumentException("Cannot read %s: a client file has no key%s.%s"
                .formatted(origin, named, suggestion.isEmpty() ? " It says only how to connect." : suggestion));
    }

    private static String read(Path file) {
        String notUtf8 = "Cannot read %s: it is not UTF-8 text, so save it as UTF-8.".formatted(file);
        try {
            String text = Files.readString(file);
            Options.require(text.indexOf('\0') < 0, notUtf8);
            return text;
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(notUtf8, e);
        } catch (IOException e) {
            throw Pem.cannotRead(file, e);
        }
    }

    private static String trim(String text) {
        return INVISIBLE_EDGES.matcher(text).replaceAll("");
    }
}
