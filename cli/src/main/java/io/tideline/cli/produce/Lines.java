package io.tideline.cli.produce;

import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Cuts a stream of bytes into lines, which end with LF or CRLF or with the stream. Nothing else is changed, but for a
 * UTF-8 byte-order mark at the very start, which belongs to the file and not to its first line.
 */
final class Lines {
    static final int MAX_LINE_BYTES = 16 << 20;

    private static final byte[] BYTE_ORDER_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

    private final InputStream in;
    private final int maxLineBytes;
    private final byte[] buffer = new byte[64 << 10];
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private int start;
    private int end;
    private long number;
    private long bytesRead;

    /** The part of a line beyond {@code maxLineBytes} is skipped, so that memory stays bounded. */
    Lines(InputStream in, int maxLineBytes) {
        this.in = in;
        this.maxLineBytes = maxLineBytes;
    }

    /** Null at the end. A line that is too long is returned truncated, but still longer than the limit. */
    byte @Nullable [] next() throws IOException {
        line.reset();
        boolean ended = false;
        while (!ended && fill()) {
            int stop = start;
            while (stop < end && buffer[stop] != '\n') {
                stop++;
            }
            if (line.size() <= maxLineBytes + BYTE_ORDER_MARK.length + 1) {
                line.write(buffer, start, stop - start);
            }
            ended = stop < end;
            bytesRead += Math.min(stop + 1, end) - start;
            start = Math.min(stop + 1, end);
        }
        byte[] bytes = number == 0 ? first(line.toByteArray(), ended) : line.toByteArray();
        if (!ended && bytes.length == 0) {
            return null;
        }
        number++;
        return ended && bytes.length > 0 && bytes[bytes.length - 1] == '\r'
                ? Arrays.copyOf(bytes, bytes.length - 1)
                : bytes;
    }

    /** The number of the last line read, counted from 1. */
    long number() {
        return number;
    }

    long bytesRead() {
        return bytesRead;
    }

    private boolean fill() throws IOException {
        if (start == end) {
            start = 0;
            end = Math.max(0, in.read(buffer));
        }
        return start < end;
    }

    /** Refuses the two kinds of text file whose lines this would silently get wrong. */
    private byte[] first(byte[] bytes, boolean ended) throws IOException {
        boolean littleEndian = startsWith(bytes, (byte) 0xFF, (byte) 0xFE)
                && (ended ? bytes.length % 2 == 0 && fill() && buffer[start] == 0 : bytes.length > 3 && bytes[3] == 0);
        boolean bigEndian = startsWith(bytes, (byte) 0xFE, (byte) 0xFF)
                && bytes.length > 2
                && bytes[ended ? bytes.length - 1 : 2] == 0;
        if (littleEndian || bigEndian) {
            throw new CommandFailure(
                    Exit.USAGE,
                    "The input is UTF-16, whose lines cannot be told apart byte by byte. Save it as UTF-8. Nothing has been sent.");
        }
        if (!ended && IntStream.range(0, bytes.length).anyMatch(at -> bytes[at] == '\r')) {
            throw new CommandFailure(
                    Exit.USAGE,
                    "The input's lines seem to end with CR alone. End them with LF or CRLF, or add an LF to send it as one record. Nothing has been sent.");
        }
        return startsWith(bytes, BYTE_ORDER_MARK)
                ? Arrays.copyOfRange(bytes, BYTE_ORDER_MARK.length, bytes.length)
                : bytes;
    }

    private static boolean startsWith(byte[] bytes, byte... prefix) {
        return bytes.length >= prefix.length && Arrays.equals(bytes, 0, prefix.length, prefix, 0, prefix.length);
    }
}
