package io.tideline.broker.listener;

import io.netty.buffer.ByteBuf;

/** What a connection has to do for a call whose turn has come. */
sealed interface ResponseAction {
    ResponseAction NOTHING = new Nothing();

    /** Whoever holds this owns the frame. */
    record Send(ByteBuf frame) implements ResponseAction {}

    record Nothing() implements ResponseAction {}

    record Close(String reason) implements ResponseAction {}

    /** The cause has been logged. */
    record Abort() implements ResponseAction {}
}
