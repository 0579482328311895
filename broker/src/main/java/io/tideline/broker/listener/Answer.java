package io.tideline.broker.listener;

import io.netty.buffer.ByteBuf;

/** What a connection has to do for a call whose turn has come. */
sealed interface Answer {
    Answer NOTHING = new Nothing();

    /** Whoever holds this owns the frame. */
    record Send(ByteBuf frame) implements Answer {}

    record Nothing() implements Answer {}

    record Close(String reason) implements Answer {}

    /** The cause has been logged. */
    record Abort() implements Answer {}
}
