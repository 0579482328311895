package io.tideline.broker.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.QueryStringDecoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A complete HTTP request.
 *
 * @param fields the query's parameters, or for a POST the form's
 * @param address the client's IP address
 * @param localAddress the address that the client connected to
 */
public record WebRequest(
        HttpMethod method,
        String target,
        String path,
        Map<String, List<String>> fields,
        HttpHeaders headers,
        String address,
        String localAddress) {

    /** Throws {@link IllegalArgumentException} if an escape is malformed. */
    static WebRequest of(FullHttpRequest request, SocketChannel channel) {
        QueryStringDecoder query = new QueryStringDecoder(request.uri());
        QueryStringDecoder fields = request.method().equals(HttpMethod.POST)
                ? new QueryStringDecoder(request.content().toString(UTF_8), false)
                : query;
        return new WebRequest(
                request.method(),
                request.uri(),
                query.path(),
                fields.parameters(),
                request.headers(),
                channel.remoteAddress().getAddress().getHostAddress(),
                channel.localAddress().getAddress().getHostAddress());
    }

    public boolean isPost() {
        return method.equals(HttpMethod.POST);
    }

    /** A field's value, untrimmed, or the empty string if it is absent. */
    public String field(String name) {
        return fields.getOrDefault(name, List.of("")).get(0);
    }

    public Optional<String> header(CharSequence name) {
        return Optional.ofNullable(headers.get(name));
    }
}
