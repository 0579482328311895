package io.tideline.cli.shell;

import java.util.Arrays;
import picocli.CommandLine.TypeConversionException;

/** What stands between a key and its value in a line. */
public final class Separator {
    public static final String HELP = "Write \\t for a tab.";

    private final byte[] bytes;

    public Separator(String typed) {
        if (typed.isEmpty() || typed.contains("\n")) {
            throw new TypeConversionException("a separator can be neither empty nor a line break");
        }
        bytes = typed.replace("\\t", "\t").getBytes(CommandEnvironment.CHARSET);
    }

    public byte[] bytes() {
        return bytes.clone();
    }

    public int length() {
        return bytes.length;
    }

    /** Where it first occurs, or -1. */
    public int indexIn(byte[] line) {
        for (int at = 0; at + bytes.length <= line.length; at++) {
            if (Arrays.equals(line, at, at + bytes.length, bytes, 0, bytes.length)) {
                return at;
            }
        }
        return -1;
    }
}
