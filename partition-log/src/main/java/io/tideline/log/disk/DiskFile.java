package io.tideline.log.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;

/** An open file. */
public interface DiskFile extends Closeable {
    long size() throws IOException;

    /**
     * Fills the buffer. A file that is too short for that, or a sector that cannot be read, is a
     * {@link DamageException}.
     */
    void read(ByteBuffer into, long position) throws IOException;

    /** Writes all of the buffer. */
    void write(ByteBuffer from, long position) throws IOException;

    /** Shortens the file; one that is no longer than {@code size} stays as it is. */
    void truncate(long size) throws IOException;

    /** Makes the file's bytes and size durable. After a failure they may be gone for good, whatever a retry says. */
    void sync() throws IOException;
}
