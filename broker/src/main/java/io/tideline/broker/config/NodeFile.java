package io.tideline.broker.config;

import io.tideline.broker.startup.StartupException;
import java.io.IOException;
import java.io.StringReader;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Pattern;

/**
 * Reads a node's file into assignments, in Java's properties format as Kafka does.
 *
 * <p>{@link Properties} alone would drop a stray backslash, keep trailing spaces, quotes and comments as part of a value, and let the
 * last of two lines win. Any of those can point a node at a new, empty data folder without a word. So it is given one entry at a
 * time, and an entry that its writer may have meant otherwise is marked as flawed.
 */
final class NodeFile {
    private static final int MAX_BYTES = 1 << 20;

    /** Spaces of every width, and marks that editors do not show, the byte-order mark among them. */
    private static final String INVISIBLE = "[\\s\\h\\p{Cf}]";

    private static final Pattern INVISIBLE_EDGES =
            Pattern.compile("^" + INVISIBLE + "++|(?<!" + INVISIBLE + ")" + INVISIBLE + "++$");
    private static final Pattern AROUND_THE_KEY =
            Pattern.compile("^" + INVISIBLE + "*+(?:([\\w.-]++)" + INVISIBLE + "++(?=[=:]))?");
    private static final Pattern KEY = Pattern.compile("[A-Za-z][\\w.-]{0,200}");
    private static final Pattern STRAY_BACKSLASH = Pattern.compile("\\\\[0-9A-Za-tv-z]");
    private static final Pattern TRAILING_COMMENT = Pattern.compile("(^|\\h)(#|;|!|//\\h)|#\\h");
    private static final Pattern QUOTED = Pattern.compile("^[\"'`\\p{Pi}\\p{Pf}„]|[\"'`\\p{Pi}\\p{Pf}]$");
    private static final String NOT_UTF_8 = "it is not UTF-8 text, so save it as UTF-8";

    private NodeFile() {}

    static List<SettingAssignment> parse(String text, Path file, ConfigProblems problems) {
        if (text.indexOf('\0') >= 0) {
            throw cannotRead(file, NOT_UTF_8);
        }
        List<String> lines = text.lines().toList();
        List<SettingAssignment> assignments = new ArrayList<>();
        for (int next = 0; next < lines.size(); ) {
            String origin = file + ", line " + (next + 1);
            String first = AROUND_THE_KEY.matcher(lines.get(next++)).replaceFirst("$1");
            if (first.isEmpty() || first.startsWith("#") || first.startsWith("!")) {
                continue;
            }
            List<String> entry = new ArrayList<>(List.of(first));
            while (continues(entry.get(entry.size() - 1)) && next < lines.size()) {
                entry.add(lines.get(next++));
            }
            problems.attempt(() -> parseEntry(entry, origin, file.resolveSibling("")))
                    .ifPresent(assignments::add);
        }
        return assignments;
    }

    private static SettingAssignment parseEntry(List<String> lines, String origin, Path folder) {
        String written = String.join("\n", lines);
        Properties entry = new Properties();
        try {
            entry.load(new StringReader(written));
        } catch (IllegalArgumentException | IOException malformed) {
            throw cannotRead(
                    origin,
                    "\\u must be followed by four hexadecimal digits, so write a backslash as \\\\ and paths with /");
        }
        String key = entry.stringPropertyNames().stream().findAny().orElse("");
        // The error shows neither key nor value, since a line that has no key may be part of a password.
        if (!KEY.matcher(key).matches()
                || !(written.startsWith(key + "=") || written.startsWith(key + ":") || key.contains("."))) {
            throw cannotRead(origin, "write it as KEY=VALUE, or start it with # if it is a comment");
        }
        SettingAssignment assignment =
                new SettingAssignment(key, trim(entry.getProperty(key, "")), origin, folder, null);
        String swallowed = lines.stream()
                .skip(1)
                .map(line -> trim(line.split("=", 2)[0]))
                .filter(name -> isOfASetting(name, assignment))
                .findFirst()
                .orElse(null);
        if (swallowed != null) {
            throw cannotRead(
                    origin,
                    "a backslash at the end of a line makes '%s' a part of '%s', so remove it"
                            .formatted(swallowed, key));
        }
        String asWritten = trim(String.join(" ", lines)
                .substring(Math.min(key.length() + 1, lines.get(0).length())));
        return ambiguityIn(assignment, lines)
                .map(reason -> assignment.flawed(assignment.as(key, asWritten).refuse(reason)))
                .orElse(assignment);
    }

    /** A JAAS value has keys of its own on its continuation lines. */
    private static boolean isOfASetting(String key, SettingAssignment continued) {
        return Settings.defines(key)
                || KafkaCatalog.named(key).isPresent()
                || (KEY.matcher(key).matches()
                        && !continued.isSecret()
                        && (KafkaKeys.Scoped.of(key).isPresent()
                                || continued.as(key, "").isSecret()));
    }

    /** Secrets are mostly exempt: a password may have any characters, and one that is misread grants no access. */
    private static Optional<String> ambiguityIn(SettingAssignment assignment, List<String> lines) {
        String last = lines.get(lines.size() - 1);
        if (!continues(last) && continues(trim(last))) {
            return Optional.of("a space follows the backslash at the end of the line, so remove that space");
        } else if (assignment.isSecret()) {
            return Optional.empty();
        } else if (TRAILING_COMMENT.matcher(assignment.text()).find()) {
            return Optional.of("a comment cannot follow a value, so move it to a line of its own");
        } else if (lines.stream()
                .anyMatch(line ->
                        STRAY_BACKSLASH.matcher(line.replace("\\\\", "")).find())) {
            return Optional.of("a backslash starts an escape, so write it twice, or write paths with /");
        }
        return QUOTED.matcher(assignment.text()).find()
                ? Optional.of("quotes would become part of the value, so remove them")
                : Optional.empty();
    }

    private static boolean continues(String line) {
        return line.replace("\\\\", "").endsWith("\\");
    }

    static String read(Path file) {
        try {
            if (Files.size(file) > MAX_BYTES) {
                throw cannotRead(file, "it is larger than 1 MiB, so name a properties file");
            }
            return Files.readString(file);
        } catch (NoSuchFileException e) {
            throw cannotRead(file, "there is no such file, so check the path");
        } catch (AccessDeniedException e) {
            throw cannotRead(file, "permission is denied, so let this user read it");
        } catch (CharacterCodingException e) {
            throw cannotRead(file, NOT_UTF_8);
        } catch (IOException e) {
            throw cannotRead(file, "the system says '" + e.getMessage() + "', so name a readable properties file");
        }
    }

    private static StartupException cannotRead(Object place, String reasonAndFix) {
        return new StartupException("Cannot read " + place + ": " + reasonAndFix + ".");
    }

    private static String trim(String text) {
        return INVISIBLE_EDGES.matcher(text).replaceAll("");
    }
}
