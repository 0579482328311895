package io.tideline.broker.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import java.util.HashMap;
import java.util.Map;

/** An HTTP response, with the headers that are particular to it. */
@SuppressWarnings("ArrayRecordComponent")
public record WebResponse(
        HttpResponseStatus status, String contentType, byte[] body, Map<CharSequence, String> headers) {

    public static WebResponse of(HttpResponseStatus status, String contentType, byte[] body) {
        return new WebResponse(status, contentType, body, Map.of());
    }

    public static WebResponse text(HttpResponseStatus status, String line) {
        return of(status, "text/plain; charset=utf-8", (line + "\n").getBytes(UTF_8));
    }

    public static WebResponse redirect(String location) {
        return text(HttpResponseStatus.SEE_OTHER, "").with(HttpHeaderNames.LOCATION, location);
    }

    public WebResponse with(CharSequence header, String value) {
        Map<CharSequence, String> more = new HashMap<>(headers);
        more.put(header, value);
        return new WebResponse(status, contentType, body, more);
    }
}
