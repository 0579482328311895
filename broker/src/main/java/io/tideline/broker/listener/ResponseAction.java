package io.tideline.broker.listener;

import io.netty.buffer.ByteBuf;

/** What a connection does for an answered request, once all earlier ones are answered. */
sealed interface ResponseAction {
    ResponseAction NOTHING = new Nothing();

    /** Whoever holds this owns the frame. */
    record Send(ByteBuf frame) implements ResponseAction {}

    record Nothing() implements ResponseAction {}

    record Close(String reason) implements ResponseAction {}

    /** The cause has been logged. */
    record Abort() implements ResponseAction {}
}
