package io.tideline.console;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.protobuf.ByteString;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Indents JSON, which may be truncated. Tokens stay as they are: parsing and printing them would round numbers and undo
 * escapes.
 */
final class JsonLayout {
    private static final int DEEPEST_INDENT = 16;

    /**
     * Indentation can be many times the size of the text. JSON that would grow by more than this plus twice its size is
     * left as it is.
     */
    private static final int MAX_ADDED_BYTES = 16 << 10;

    /** A string, which truncation may have left open, an empty container, or one other character. */
    private static final Pattern TOKEN = Pattern.compile("\"(?:[^\"\\\\]++|\\\\.?)*+\"?|\\{\\s*+}|\\[\\s*+]|\\S");

    private JsonLayout() {}

    static ByteString indent(ByteString json) {
        // One character for each byte, so that a character that truncation has split stays as it is.
        Matcher tokens = TOKEN.matcher(json.toString(ISO_8859_1));
        StringBuilder text = new StringBuilder();
        for (int depth = 0; tokens.find(); ) {
            String token = tokens.group();
            switch (token) {
                case "{", "[" -> text.append(token).append(newLine(++depth));
                case "}", "]" -> text.append(newLine(--depth)).append(token);
                case "," -> text.append(token).append(newLine(depth));
                case ":" -> text.append(": ");
                default -> text.append(token.startsWith("\"") ? token : token.replaceAll("\\s", ""));
            }
            if (text.length() > MAX_ADDED_BYTES + 3 * json.size()) {
                return json;
            }
        }
        return ByteString.copyFrom(text.toString(), ISO_8859_1);
    }

    private static String newLine(int depth) {
        return "\n" + "  ".repeat(Math.min(depth, DEEPEST_INDENT));
    }
}
