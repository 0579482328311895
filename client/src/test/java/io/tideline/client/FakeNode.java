package io.tideline.client;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.tideline.protocol.message.ApiVersionsResponse;
import io.tideline.protocol.message.ApiVersionsResponse.ApiVersion;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.InitProducerIdResponse;
import io.tideline.protocol.message.MetadataRequest;
import io.tideline.protocol.message.MetadataResponse;
import io.tideline.protocol.message.MetadataResponse.MetadataResponseBroker;
import io.tideline.protocol.message.MetadataResponse.MetadataResponsePartition;
import io.tideline.protocol.message.MetadataResponse.MetadataResponseTopic;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import io.tideline.protocol.wire.RequestHeader;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** A scripted node on a loopback port. It lists topic {@code t} with one partition, and leaves the rest to the test. */
final class FakeNode implements AutoCloseable {
    static final TopicPartition PARTITION = new TopicPartition("t", 0);
    static final UUID TOPIC_ID = new UUID(1, 1);

    final int id;
    volatile String clusterId = "cluster";
    volatile List<FakeNode> members = List.of(this);
    volatile int leader;
    volatile int leaderEpoch;

    private final ServerSocket server;
    private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
    private final Map<Short, Function<Message, Message>> handlers = new ConcurrentHashMap<>();
    private final List<Message> requests = new CopyOnWriteArrayList<>();
    private volatile byte[] babble;

    FakeNode(int id) {
        this(id, InetAddress.getLoopbackAddress());
    }

    FakeNode(int id, InetAddress host) {
        this.id = id;
        this.leader = id;
        try {
            server = new ServerSocket(0, 50, host);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        on(
                Apis.API_VERSIONS,
                any -> versions(api -> api.key() < Apis.DESCRIBE_REBALANCES.key() ? api.maxVersion() : -1));
        on(Apis.METADATA, this::metadata);
        on(Apis.INIT_PRODUCER_ID, any -> new InitProducerIdResponse(0, (short) 0, 1, (short) 0));
        daemon(() -> {
            while (true) {
                Socket socket = server.accept();
                sockets.add(socket);
                daemon(() -> serve(socket));
            }
        });
    }

    static ApiVersionsResponse versions(ToIntFunction<Api<?, ?>> highest) {
        return ApiVersionsResponse.builder()
                .apiKeys(Apis.ALL.stream()
                        .filter(api -> highest.applyAsInt(api) >= 0)
                        .map(api -> new ApiVersion(api.key(), api.minVersion(), (short) highest.applyAsInt(api)))
                        .toList())
                .build();
    }

    String address() {
        return host() + ":" + port();
    }

    String host() {
        return server.getInetAddress().getHostAddress();
    }

    int port() {
        return server.getLocalPort();
    }

    /** A handler that returns null leaves that request, and all after it on the connection, unanswered. */
    @SuppressWarnings("unchecked")
    <RequestT extends Message, ResponseT extends Message> void on(
            Api<RequestT, ResponseT> api, Function<RequestT, ResponseT> handler) {
        handlers.put(api.key(), request -> handler.apply((RequestT) request));
    }

    /** Accepts connections and answers nothing. */
    void freeze() {
        handlers.clear();
    }

    void answerEverythingWith(byte[] bytes) {
        babble = bytes;
    }

    <T> List<T> requests(Class<T> type) {
        return requests.stream().filter(type::isInstance).map(type::cast).toList();
    }

    int connections() {
        return sockets.size();
    }

    void dropConnections() throws IOException {
        for (Socket socket : sockets) {
            socket.close();
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
        dropConnections();
    }

    private MetadataResponse metadata(MetadataRequest request) {
        MetadataResponseTopic topic = MetadataResponseTopic.builder()
                .name(PARTITION.topic())
                .topicId(TOPIC_ID)
                .partitions(List.of(new MetadataResponsePartition(
                        (short) 0, 0, leader, leaderEpoch, List.of(leader), List.of(leader), List.of())))
                .build();
        return MetadataResponse.builder()
                .clusterId(clusterId)
                .brokers(members.stream()
                        .map(node -> new MetadataResponseBroker(node.id, node.host(), node.port(), null))
                        .toList())
                .topics(request.topics() != null && request.topics().isEmpty() ? List.of() : List.of(topic))
                .build();
    }

    private Void serve(Socket socket) throws IOException {
        try (socket) {
            socket.setTcpNoDelay(true);
            DataInputStream in = new DataInputStream(socket.getInputStream());
            boolean silent = false;
            while (true) {
                ByteBuf frame = Unpooled.wrappedBuffer(in.readNBytes(in.readInt()));
                RequestHeader header = RequestHeader.read(frame);
                byte[] answer = answer(
                        Apis.ALL.stream()
                                .filter(api -> api.key() == header.apiKey())
                                .findAny()
                                .orElseThrow(),
                        header,
                        frame);
                silent |= answer == null;
                if (!silent) {
                    socket.getOutputStream().write(answer);
                }
            }
        } finally {
            sockets.remove(socket);
        }
    }

    @SuppressWarnings("unchecked")
    private <ResponseT extends Message> byte[] answer(Api<?, ResponseT> api, RequestHeader header, ByteBuf frame) {
        Message request = api.readRequest(frame, header.apiVersion());
        requests.add(request);
        ResponseT response =
                (ResponseT) handlers.getOrDefault(api.key(), any -> null).apply(request);
        if (babble != null || response == null) {
            return babble;
        }
        return ByteBufUtil.getBytes(api.writeResponse(
                new UnpooledByteBufAllocator(false, true), header.apiVersion(), header.correlationId(), response));
    }

    /** It ends with the exception of a closed socket. */
    private static void daemon(Callable<Void> task) {
        Thread thread = new Thread(new FutureTask<>(task), "fake-node");
        thread.setDaemon(true);
        thread.start();
    }
}
