package io.tideline.log.disk;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/**
 * A file as a stream, for what is too large to hold in memory whole. The streams have no buffer, and do not close the
 * file.
 */
public final class DiskStreams {
    private DiskStreams() {}

    public static InputStream reading(DiskFile file, long from) throws IOException {
        long size = file.size();
        return new InputStream() {
            private long position = from;

            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                if (position >= size) {
                    return -1;
                }
                int count = (int) Math.min(length, size - position);
                file.read(ByteBuffer.wrap(into, offset, count).slice(), position);
                position += count;
                return count;
            }
        };
    }

    public static OutputStream writing(DiskFile file, long from) {
        return new OutputStream() {
            private long position = from;

            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] bytes, int offset, int length) throws IOException {
                file.write(ByteBuffer.wrap(bytes, offset, length).slice(), position);
                position += length;
            }
        };
    }
}
