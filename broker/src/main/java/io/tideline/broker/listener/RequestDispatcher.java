package io.tideline.broker.listener;

import static io.tideline.protocol.message.Apis.API_VERSIONS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.tideline.broker.config.ListenerLimits;
import io.tideline.protocol.message.ApiVersionsRequest;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.SaslAuthenticateRequest;
import io.tideline.protocol.message.SaslAuthenticateResponse;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.MalformedException;
import io.tideline.protocol.wire.Message;
import io.tideline.protocol.wire.RequestHeader;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Turns frames into requests that are routed to their handlers. Immutable, and shared by all connections. */
final class RequestDispatcher {
    private final Map<Short, ApiRoute<?, ?>> routes;
    private final int maxCopiedBytes;
    private final int maxElements;

    RequestDispatcher(List<ApiRoute<?, ?>> routes, ListenerLimits limits) {
        this.maxCopiedBytes = limits.maxCopiedFrameBytes();
        this.maxElements = limits.maxRequestElements();
        this.routes = routes.stream()
                .collect(Collectors.toUnmodifiableMap(route -> route.api().key(), route -> route));
    }

    /** Rejects a frame by its first bytes, without waiting for the rest of one that cannot be served. */
    void screen(ByteBuf frameStart, int frameBytes, SaslLogin login) {
        if (login.takesBareTokens() || !frameStart.isReadable(2 * Short.BYTES)) {
            return;
        }
        int at = frameStart.readerIndex();
        short key = route(frameStart.getShort(at), frameStart.getShort(at + Short.BYTES))
                .api()
                .key();
        if (!login.permits(key)) {
            throw new MalformedException("the client has not logged in, so set its security.protocol to a SASL one");
        }
        if (key != Apis.PRODUCE.key() && frameBytes > maxCopiedBytes) {
            throw new MalformedException("only a Produce may be longer than " + maxCopiedBytes + " bytes");
        }
    }

    /** Reads the header, without moving the frame's indexes. The request retains the frame. */
    InFlightRequest<?, ?> read(ByteBuf frame, InFlightRequest.Owner owner) {
        screen(frame, frame.readableBytes(), owner.login());
        if (owner.login().takesBareTokens()) {
            Api<SaslAuthenticateRequest, SaslAuthenticateResponse> api = Apis.SASL_AUTHENTICATE;
            return new InFlightRequest<>(
                    route(api.key(), (short) 0).divertedTo(api, SaslLogin::authenticate),
                    new RequestHeader(api.key(), InFlightRequest.BARE_TOKEN, 0, null),
                    () -> new Api.Counted<>(
                            new SaslAuthenticateRequest(ByteBuffer.wrap(ByteBufUtil.getBytes(frame))), 0),
                    frame,
                    owner);
        }
        ByteBuf unread = frame.slice();
        RequestHeader header = RequestHeader.read(unread);
        ApiRoute<?, ?> route = route(header.apiKey(), header.apiVersion());
        if (route.api().supports(header.apiVersion())) {
            return read(route, header, unread, owner);
        }
        // The body cannot be decoded, and version 0 is the one response that every client can read.
        return new InFlightRequest<>(
                route.divertedTo(API_VERSIONS, ApiTable::refuseVersion),
                new RequestHeader(header.apiKey(), (short) 0, header.correlationId(), header.clientId()),
                () -> new Api.Counted<>(ApiVersionsRequest.builder().build(), 0),
                unread,
                owner);
    }

    private <RequestT extends Message, ResponseT extends Message> InFlightRequest<RequestT, ResponseT> read(
            ApiRoute<RequestT, ResponseT> route, RequestHeader header, ByteBuf frame, InFlightRequest.Owner owner) {
        return new InFlightRequest<>(
                route,
                header,
                () -> route.api().readRequest(frame.slice(), header.apiVersion(), maxElements),
                frame,
                owner);
    }

    private ApiRoute<?, ?> route(short key, short version) {
        ApiRoute<?, ?> route = routes.get(key);
        if (route == null) {
            throw new MalformedException("no such API is served");
        }
        if (!route.api().supports(version) && key != API_VERSIONS.key()) {
            throw new MalformedException("%s is served at versions %d to %d"
                    .formatted(
                            route.api(), route.api().minVersion(), route.api().maxVersion()));
        }
        return route;
    }
}
