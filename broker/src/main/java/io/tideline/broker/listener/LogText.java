package io.tideline.broker.listener;

import io.netty.buffer.ByteBuf;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.RequestHeader;

/** Makes text from a client safe for one line of a log. */
final class LogText {
    private static final int MAX_CLIENT_ID_CHARS = 64;

    private LogText() {}

    static String describe(RequestHeader header) {
        String clientId = header.clientId();
        return describe(header.apiKey(), header.apiVersion())
                + (clientId == null ? ", no client id" : ", client id '" + escape(clientId, MAX_CLIENT_ID_CHARS) + "'");
    }

    /** Describes as much as can be decoded of a frame that may be damaged or incomplete. */
    static String describe(ByteBuf frameStart) {
        try {
            return describe(RequestHeader.read(frameStart.slice()));
        } catch (MalformedException e) {
            ByteBuf start = frameStart.slice();
            return start.isReadable(2 * Short.BYTES) ? describe(start.readShort(), start.readShort()) : "no header";
        }
    }

    /** Leaves only printable ASCII, so that the text can neither forge a line nor steer a terminal. */
    static String escape(String text, int maxChars) {
        StringBuilder escaped = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            if (escaped.length() >= maxChars) {
                return escaped + "...";
            }
            char next = text.charAt(i);
            if (next >= ' ' && next <= '~' && next != '\\') {
                escaped.append(next);
            } else {
                escaped.append("\\u%04x".formatted((int) next));
            }
        }
        return escaped.toString();
    }

    private static String describe(short key, short version) {
        return "API key " + key + ", version " + version;
    }
}
