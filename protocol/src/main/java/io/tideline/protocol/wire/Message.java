package io.tideline.protocol.wire;

import java.util.UUID;
import java.util.function.IntConsumer;

/**
 * A request, a response or a struct inside one.
 *
 * <p><b>Who owns record buffers.</b> In a message that was read they are unretained slices, valid as long as the frame
 * is. Writing a message never takes its buffers over: the new frame copies or retains what it needs, and whoever owned
 * them before still has to release them. Their bytes must not change until that frame is released.
 */
public interface Message {
    /** Stands for "no id" on the wire. */
    UUID NO_UUID = new UUID(0, 0);

    void write(MessageWriter out);

    /** A response's throttle time. A message that has the field overrides this. */
    default int throttleTimeMs() {
        return 0;
    }

    /** A response of the same type with that {@link #throttleTimeMs}, if it has the field. */
    default Message throttledFor(int millis) {
        return this;
    }

    /** Passes each error code in a response, at any depth, to {@code action}. */
    default void forEachError(IntConsumer action) {}

    /** Releases each record buffer once. Only for a message that owns its buffers, so never for one that was read. */
    default void releaseRecords() {}
}
