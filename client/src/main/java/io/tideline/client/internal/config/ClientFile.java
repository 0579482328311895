package io.tideline.client.internal.config;

import io.tideline.client.internal.network.PemSource;
import io.tideline.protocol.ArgumentChecks;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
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
public final class ClientFile {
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

    /** Spaces of every width, and marks that editors do not show, the byte-order mark among them. */
    private static final Pattern INVISIBLE_EDGES = Pattern.compile("^[\\s\\h\\p{Cf}]+|[\\s\\h\\p{Cf}]+$");

    private static final Pattern ASSIGNMENT = Pattern.compile("([^=:]+)[=:](.*)", Pattern.DOTALL);
    private static final Pattern LIKE_A_KEY = Pattern.compile("[a-z][a-z0-9]*(\\.[a-z][a-z0-9_]*)+");
    private static final Pattern QUOTED = Pattern.compile("[\"'`\\p{Pi}„].*[\"'`\\p{Pi}\\p{Pf}]");
    private static final Pattern TRAILING_COMMENT = Pattern.compile("\\h(#|;|!|//)|#\\h");

    private final Path file;
    private final ClientFileProblems problems;
    private final Map<String, Entry> entries = new HashMap<>();
    private final Set<String> passedOver = new LinkedHashSet<>();
    private final Set<String> refused = new HashSet<>();

    /** Throws only for a file that cannot be read as text. */
    public ClientFile(Path file, ClientFileProblems problems) {
        this.file = file;
        this.problems = problems;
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
                problems.add(new IllegalArgumentException(
                        "Cannot read %s: write it as KEY=VALUE, or start it with # if it is a comment."
                                .formatted(origin)));
                continue;
            }
            String key = trim(parts.group(1));
            StringBuilder value = new StringBuilder(trim(parts.group(2)));
            while (value.toString().endsWith("\\") && next < lines.size() && continuesOn(key, lines.get(next))) {
                value.deleteCharAt(value.length() - 1).append(lines.get(next++));
            }
            Entry entry = new Entry(key, value.toString(), origin);
            if (!problems.check(() -> take(entry))) {
                refused.add(ClientFileKeys.canonical(ClientFileKeys.meantBy(key).orElse(key)));
            }
        }
    }

    public List<String> passedOverKeys() {
        return List.copyOf(passedOver);
    }

    /**
     * Whether a line that was meant to set one of these has been refused, so that the key need not be reported as
     * missing.
     */
    boolean hasRefused(String... keys) {
        return Stream.of(keys).anyMatch(refused::contains);
    }

    Optional<Entry> get(String key) {
        return Optional.ofNullable(entries.get(key));
    }

    /** The entry for whichever of these alternative keys is set. Setting two is a problem. */
    Optional<Entry> oneOf(String... keys) {
        List<Entry> found = Stream.of(keys).flatMap(key -> get(key).stream()).toList();
        if (found.size() > 1) {
            problems.add(found.get(1).refuse(found.get(0).key() + " is set too, so remove one of them"));
            refused.addAll(List.of(keys));
            return Optional.empty();
        }
        return found.stream().findFirst();
    }

    Path pathIn(Entry entry) {
        return file.resolveSibling(entry.value());
    }

    /** A Windows path may end in a backslash, and must not swallow the next line, which an error might then show. */
    private static boolean continuesOn(String key, String nextLine) {
        if (ClientFileKeys.isRead(key)) {
            return ClientFileKeys.hasEscapes(key) && !key.endsWith(".location");
        }
        Matcher parts = ASSIGNMENT.matcher(nextLine);
        String nextKey = parts.matches() ? trim(parts.group(1)) : "";
        return !ClientFileKeys.isKnown(nextKey) && !LIKE_A_KEY.matcher(nextKey).matches();
    }

    private void take(Entry line) {
        String key = line.key();
        if (ClientFileKeys.isRead(key)) {
            add(new Entry(key, decode(line), line.origin()));
            return;
        }
        String suggestion = ClientFileKeys.meantBy(key)
                .map(" Did you mean '%s'?"::formatted)
                .orElse("");
        // What stands before a = may be the second half of a password.
        if (!ClientFileKeys.isKnown(key) && !LIKE_A_KEY.matcher(key).matches()) {
            throw noSuchKey(line, "like this one", suggestion.isEmpty() ? " It says only how to connect." : suggestion);
        }
        if (!suggestion.isEmpty()) {
            throw noSuchKey(line, "'" + key + "'", suggestion);
        }
        ClientFileKeys.objectionTo(key, line.value()).ifPresent(reason -> {
            throw line.refuse(reason);
        });
        passedOver.add(key);
    }

    private static IllegalArgumentException noSuchKey(Entry line, String named, String advice) {
        return new IllegalArgumentException(
                "Cannot read %s: a client file has no key %s.%s".formatted(line.origin(), named, advice));
    }

    private void add(Entry entry) {
        Entry earlier = entries.put(ClientFileKeys.canonical(entry.key()), entry);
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
        if (!ClientFileKeys.hasEscapes(entry.key())) {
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

    private static String read(Path file) {
        String notUtf8 = "Cannot read %s: it is not UTF-8 text, so save it as UTF-8.".formatted(file);
        try {
            String text = Files.readString(file);
            ArgumentChecks.require(text.indexOf('\0') < 0, notUtf8);
            return text;
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException(notUtf8, e);
        } catch (IOException e) {
            throw PemSource.cannotRead(file, e);
        }
    }

    private static String trim(String text) {
        return INVISIBLE_EDGES.matcher(text).replaceAll("");
    }
}
