package io.tideline.console;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.http.EmptyHttpHeaders;
import io.netty.handler.codec.http.HttpMethod;
import io.tideline.broker.health.ClusterHealth;
import io.tideline.broker.http.WebRequest;
import io.tideline.broker.listener.EmbeddedRequests;
import io.tideline.broker.monitoring.ConsoleSources;
import io.tideline.broker.query.PeerQueries;
import io.tideline.broker.query.PeerQuery;
import io.tideline.broker.query.PeerQueryResult;
import io.tideline.broker.routing.MetadataCache;
import io.tideline.metadata.access.Caller;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.protocol.peer.PeerApi;
import io.tideline.protocol.peer.PeerCalls;
import io.tideline.protocol.version.ClusterVersion;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import io.tideline.protocol.wire.RequestHeader;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/** A node with no topics, which answers the console's Kafka requests as a test says, on the test's thread. */
final class ScriptedNode {
    static final int ID = 1;

    private final Map<Short, BiFunction<ByteBuf, Short, ByteString>> handlers = new HashMap<>();
    private final List<Message> requests = new ArrayList<>();

    <T extends Message, R extends Message> void on(Api<T, R> api, Function<T, R> handler) {
        handlers.put(api.key(), (body, version) -> {
            T request = api.readRequest(body, version);
            requests.add(request);
            return EmbeddedRequests.ofResponse(api, version, handler.apply(request));
        });
    }

    <T> List<T> requests(Class<T> type) {
        return requests.stream().filter(type::isInstance).map(type::cast).toList();
    }

    /** For a request with these fields. */
    Viewer viewer(Map<String, List<String>> fields) {
        PeerCalls calls = new PeerCalls(ID, Runnable::run, () -> ClusterVersion.NEWEST, (node, frame, limit, then) -> {
            throw new AssertionError("There is no node " + node);
        });
        calls.serve(PeerApi.QUERY, (query, reply) -> reply.accept(answer(query)));
        ClusterImage image = ClusterImage.empty("cluster")
                .with(ClusterImage.finalizing(ClusterVersion.NEWEST).build());
        MetadataCache metadata = new MetadataCache(ID, Map.of(), InstantSource.system(), null, () -> true);
        PeerQueries queries = new PeerQueries(metadata, Runnable::run, calls, Runnable::run);
        return new Viewer(
                new WebRequest(HttpMethod.POST, "/", "/", fields, EmptyHttpHeaders.INSTANCE, "127.0.0.1", "127.0.0.1"),
                new Caller(Caller.ANONYMOUS, "127.0.0.1", "console"),
                null,
                new ClusterHealth(ID, image, ID, Set.of(ID)),
                new ConsoleSources(null, null, null, null, null, queries, null, null),
                null);
    }

    private ByteBuffer answer(ByteBuffer query) {
        try {
            ByteBuf frame = Unpooled.wrappedBuffer(
                    PeerQuery.parseFrom(query).getRequest().toByteArray());
            RequestHeader header = RequestHeader.read(frame);
            return PeerQueryResult.newBuilder()
                    .setAnswer(handlers.get(header.apiKey()).apply(frame, header.apiVersion()))
                    .build()
                    .toByteString()
                    .asReadOnlyByteBuffer();
        } catch (InvalidProtocolBufferException e) {
            throw new UncheckedIOException(e);
        }
    }
}
