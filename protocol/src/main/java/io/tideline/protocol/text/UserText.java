package io.tideline.protocol.text;

/** Makes text from outside safe to put in a message or a log line. */
public final class UserText {
    private static final int MAX_SHOWN_CHARS = 256;

    private UserText() {}

    /** The text in single quotes, cut short if it is long, with all but printable ASCII escaped. */
    public static String quote(String text) {
        StringBuilder quoted = new StringBuilder("'");
        for (int i = 0; i < text.length(); i++) {
            if (quoted.length() > MAX_SHOWN_CHARS) {
                return quoted.append("...'").toString();
            }
            char next = text.charAt(i);
            if (next == '\'' || next == '\\') {
                quoted.append('\\').append(next);
            } else if (next < ' ' || next > '~') {
                quoted.append("\\u%04x".formatted((int) next));
            } else {
                quoted.append(next);
            }
        }
        return quoted.append('\'').toString();
    }
}
