package io.tideline.broker.listener;

import static io.tideline.broker.listener.Frames.ACKS_ALL;
import static io.tideline.broker.listener.Frames.ACKS_NONE;
import static io.tideline.broker.listener.Frames.apiVersions;
import static io.tideline.broker.listener.Frames.fetch;
import static io.tideline.broker.listener.Frames.produce;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.Unpooled;
import io.netty.channel.EventLoopGroup;
import io.netty.handler.ssl.ClientAuth;
import io.tideline.broker.config.Listener;
import io.tideline.broker.config.ListenerLimits;
import io.tideline.broker.listener.ListenerFixture.Produce;
import io.tideline.broker.network.Transport;
import io.tideline.broker.startup.StartupException;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.message.Apis;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The listener on real sockets, answered from a thread that is not its event loop. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ClientListenerTest {
    @RegisterExtension
    final ListenerFixture node = new ListenerFixture();

    private final EventLoopGroup loops = Transport.newLoops("listener-test", 1);
    private final ClientListeners listener = new ClientListeners(loops, ListenerFixture.LIMITS, node.allocator);
    private final Endpoint endpoint = listener.bind(ListenerFixture.OPEN);

    @AfterEach
    void stop() {
        listener.close();
        loops.shutdownGracefully(0, 10, TimeUnit.SECONDS).syncUninterruptibly();
    }

    @Test
    void portInUseNamesTheSettingEvenBeforeOpening() {
        assertThatThrownBy(() ->
                        listener.bind(new Listener("SECOND", endpoint, endpoint, null, ClientAuth.NONE, List.of())))
                .isInstanceOf(StartupException.class)
                .hasMessageContainingAll(endpoint.toString(), "'listeners'");
    }

    @Test
    void earlyClientIsServedOnceTheListenerOpens() throws IOException {
        try (Socket client = connect()) {
            client.getOutputStream().write(apiVersions(1));
            // A timer fires only after the loop has polled its sockets.
            loops.schedule(() -> {}, 1, TimeUnit.MILLISECONDS).syncUninterruptibly();
            assertThat(client.getInputStream().available()).isZero();

            listener.open(node.apis, node.users, node.registry);
            assertThat(readResponse(client).getInt()).isOne();
        }
    }

    @Test
    void tableIsFixedOnceTheListenerOpens() {
        listener.open(node.apis, node.users, node.registry);

        assertThatThrownBy(() -> node.apis.serve(Apis.METADATA, (request, exchange) -> exchange.respondNothing()))
                .hasMessageContaining("Metadata was added after the listener opened");
    }

    @Test
    void largeFramesTravelBothWays() throws IOException {
        byte[] records = new byte[1_500_000];
        new Random(1).nextBytes(records);
        listener.open(node.apis, node.users, node.registry);
        try (Socket client = connect()) {
            for (int id = 0; id < 3; id++) {
                client.getOutputStream().write(produce(id, ACKS_ALL, records));
            }
            client.getOutputStream().write(fetch(3));
            eventually(() -> node.produces.size() == 3);
            assertThat(node.produces).allMatch(produce -> produce.records().equals(Unpooled.wrappedBuffer(records)));
            node.produces.forEach(Produce::acknowledge);
            eventually(() -> node.fetches.size() == 1);
            node.fetches.get(0).respond(node.fetched(20_000_000));
            client.getOutputStream().write(apiVersions(4));

            for (int id = 0; id <= 4; id++) {
                assertThat(readResponse(client).getInt()).isEqualTo(id);
            }
        }
    }

    @Test
    void clientThatLeavesDuringALongPollIsNoticed() throws IOException {
        AtomicBoolean cancelled = new AtomicBoolean();
        listener.open(node.apis, node.users, node.registry);
        try (Socket client = connect()) {
            client.getOutputStream().write(fetch(1));
            client.getOutputStream().write(apiVersions(2));
            eventually(() -> node.fetches.size() == 1);
            node.fetches.get(0).onInterrupt(() -> cancelled.set(true));
            client.setSoLinger(true, 0);
        }
        eventually(cancelled::get);
        assertThat(node.log).isEmpty();
    }

    @Test
    void everyProduceWithoutAcksIsHandledThoughTheClientHasLeft() throws IOException {
        int sent = 3 * ListenerLimits.MAX_OVERLAPPING_PRODUCES;
        try (Socket client = connect()) {
            // Its response meets a closed socket.
            client.getOutputStream().write(apiVersions(-1));
            for (int id = 0; id < sent; id++) {
                client.getOutputStream().write(produce(id, ACKS_NONE, new byte[] {(byte) id}));
            }
        }
        listener.open(node.apis, node.users, node.registry);

        for (int id = 0; id < sent; id++) {
            int index = id;
            eventually(() -> node.produces.size() > index);
            assertThat(node.produces.get(id).records().getByte(0)).isEqualTo((byte) id);
            node.produces.get(id).exchange().respondNothing();
        }
        eventually(() -> node.openConnections() == 0);
        assertThat(node.log).isEmpty();
    }

    @Test
    void closingEndsConnectionsAndAnAnswerAfterTheLoopsHaveStoppedIsReleased() throws IOException {
        listener.open(node.apis, node.users, node.registry);
        try (Socket client = connect()) {
            client.getOutputStream().write(fetch(1));
            eventually(() -> node.fetches.size() == 1);

            stop();
            node.fetches.get(0).respond(node.fetched(10_000));

            assertThat(client.getInputStream().read()).isEqualTo(-1);
            assertThat(node.allocatedBytes()).isZero();
        }
    }

    private Socket connect() throws IOException {
        return new Socket(endpoint.host(), endpoint.port());
    }

    private static ByteBuffer readResponse(Socket client) throws IOException {
        DataInputStream in = new DataInputStream(client.getInputStream());
        return ByteBuffer.wrap(in.readNBytes(in.readInt()));
    }

    private static void eventually(Callable<Boolean> condition) {
        await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(5)).until(condition);
    }
}
