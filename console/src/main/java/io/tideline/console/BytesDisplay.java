package io.tideline.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Shows bytes as text, so that different bytes never look the same. Anything that is not visible text becomes an
 * escape, which the page highlights.
 */
record BytesDisplay(List<Run> runs) {
    /** Invisible characters, including the letters and symbols that render as blank. */
    private static final Pattern UNSEEN =
            Pattern.compile("[\\p{C}\\p{Z}\\u034f\\u115f\\u1160\\u2800\\u3164\\uffa0&&[^ \\n\\t]]");

    private static final Pattern UNSEEN_IN_A_NAME = Pattern.compile("^ ++|(?<! ) ++\\z|[\\n\\t]|" + UNSEEN.pattern());
    private static final Pattern ANY = Pattern.compile("(?s).");

    /**
     * A run takes far more heap and markup than its text. Bytes that switch between text and escapes more often are not
     * text.
     */
    private static final int BYTES_PER_RUN = 16;

    private static final int FEWEST_RUNS = 32;

    record Run(String text, boolean escape) {}

    /** For a value. {@code isCut} says that the last character may lack its end. */
    static BytesDisplay ofText(ByteString bytes, boolean isCut) {
        return of(bytes, isCut, bytes.toStringUtf8().isBlank() ? ANY : UNSEEN);
    }

    /** For a key or a header, where a space at either end makes a difference. */
    static BytesDisplay ofName(ByteString bytes, boolean isCut) {
        return of(bytes, isCut, UNSEEN_IN_A_NAME);
    }

    static BytesDisplay ofHex(ByteString bytes) {
        return new BytesDisplay(List.of(new Run(HexFormat.ofDelimiter(" ").formatHex(bytes.toByteArray()), false)));
    }

    private static BytesDisplay of(ByteString bytes, boolean isCut, Pattern escaped) {
        Runs runs = new Runs(Math.max(FEWEST_RUNS, bytes.size() / BYTES_PER_RUN));
        CharsetDecoder decoder = UTF_8.newDecoder();
        ByteBuffer in = bytes.asReadOnlyByteBuffer();
        CharBuffer text = CharBuffer.allocate(bytes.size());
        CoderResult result;
        do {
            result = decoder.decode(in, text.clear(), !isCut);
            runs.addText(text.flip().toString(), escaped);
            for (int left = result.isError() ? result.length() : 0; left > 0; left--) {
                runs.addByte(in.get());
            }
        } while (result.isError());
        return new BytesDisplay(runs.finish());
    }

    /** Merges adjacent pieces of the same kind. Beyond the limit on runs, all the rest is one escape. */
    private static final class Runs {
        private final int mostRuns;
        private final List<Run> runs = new ArrayList<>();
        private final StringBuilder last = new StringBuilder();
        private boolean isLastAnEscape;

        Runs(int mostRuns) {
            this.mostRuns = mostRuns;
        }

        void addText(String text, Pattern escaped) {
            int done = 0;
            for (Matcher found = escaped.matcher(text); found.find(); done = found.end()) {
                addVisible(text.substring(done, found.start()));
                addEscaped(found.group());
            }
            addVisible(text.substring(done));
        }

        void addByte(byte bad) {
            runOf(true).append("\\x").append(HexFormat.of().toHexDigits(bad));
        }

        List<Run> finish() {
            if (!last.isEmpty()) {
                runs.add(new Run(last.toString(), isLastAnEscape));
                last.setLength(0);
            }
            return runs;
        }

        private void addVisible(String text) {
            if (runs.size() >= mostRuns) {
                addEscaped(text);
            } else if (!text.isEmpty()) {
                runOf(false).append(text);
            }
        }

        private void addEscaped(String text) {
            text.chars().forEach(unit -> {
                if (unit < 0x80) {
                    addByte((byte) unit);
                } else {
                    runOf(true).append("\\u").append(HexFormat.of().toHexDigits((char) unit));
                }
            });
        }

        private StringBuilder runOf(boolean isEscape) {
            if (isEscape != isLastAnEscape) {
                finish();
                isLastAnEscape = isEscape;
            }
            return last;
        }
    }
}
