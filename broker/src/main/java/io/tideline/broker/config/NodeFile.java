package io.tideline.broker.config;

import io.tideline.broker.StartupException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a node's file into assignments.
 *
 * <p>{@link java.util.Properties} would drop a backslash, keep trailing spaces, quotes and comments as part of a value,
 * and let the last of two lines win. Any of those can point a node at a new, empty data folder without a word. So this
 * reads the plain part of the format, and refuses what a writer and that parser could understand differently.
 */
final class NodeFile {
    /** Spaces of every width, and marks that editors do not show, the byte-order mark among them. */
    private static final Pattern INVISIBLE_EDGES = Pattern.compile("^[\\s\\h\\p{Cf}]+|[\\s\\h\\p{Cf}]+$");

    private static final Pattern ASSIGNMENT = Pattern.compile("(?<key>[^=:]+)[=:](?<text>.*)");
    private static final Pattern TRAILING_COMMENT = Pattern.compile("(^|\\h)(#|;|!|//\\h)|#\\h");
    private static final Pattern QUOTED = Pattern.compile("^[\"'`\\p{Pi}\\p{Pf}„]|[\"'`\\p{Pi}\\p{Pf}]$");

    private static final String NOT_UTF_8 = "it is not UTF-8 text, so save it as UTF-8";

    private NodeFile() {}

    static List<Assignment> parse(String text, Path file) {
        if (text.indexOf('\0') >= 0) {
            throw cannotRead(file, NOT_UTF_8);
        }
        List<String> lines = text.lines().map(NodeFile::trim).toList();
        List<Assignment> assignments = new ArrayList<>();
        for (int index = 0; index < lines.size(); index++) {
            String line = lines.get(index);
            if (!line.isEmpty() && !line.startsWith("#") && !line.startsWith("!")) {
                assignments.add(parseLine(line, file + ", line " + (index + 1), file.resolveSibling("")));
            }
        }
        return assignments;
    }

    private static Assignment parseLine(String line, String origin, Path folder) {
        Matcher parts = ASSIGNMENT.matcher(line);
        // A key with a space in it may be a key and the start of a password.
        if (!parts.matches() || trim(parts.group("key")).chars().anyMatch(Character::isWhitespace)) {
            throw new StartupException(
                    "Cannot read " + origin + ": write it as KEY=VALUE, or start it with # if it is a comment.");
        }
        // Properties.store escapes these two wherever they stand.
        String text = trim(parts.group("text")).replace("\\:", ":").replace("\\=", "=");
        Assignment assignment = new Assignment(trim(parts.group("key")), text, origin, folder);
        if (!KafkaKeys.isTuning(assignment.key()) || text.endsWith("\\")) {
            // First, as it is the better reason, and the lines that continue this one may hold secrets.
            KafkaKeys.requireUsable(assignment);
            refuseAmbiguous(assignment);
        }
        return assignment;
    }

    private static void refuseAmbiguous(Assignment assignment) {
        if (TRAILING_COMMENT.matcher(assignment.text()).find()) {
            throw assignment.refuse("a comment cannot follow a value, so move it to a line of its own");
        }
        if (assignment.text().contains("\\")) {
            throw assignment.refuse(
                    "a backslash is ambiguous, so write the value on one line, unescaped, with / in paths");
        }
        if (QUOTED.matcher(assignment.text()).find()) {
            throw assignment.refuse("quotes would become part of the value, so remove them");
        }
    }

    static String read(Path file) {
        try {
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

    private static StartupException cannotRead(Path file, String reasonAndFix) {
        return new StartupException("Cannot read " + file + ": " + reasonAndFix + ".");
    }

    private static String trim(String text) {
        return INVISIBLE_EDGES.matcher(text).replaceAll("");
    }
}
