package io.tideline.broker.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.channel.embedded.EmbeddedChannel;
import io.tideline.broker.network.FrameDecoder;
import io.tideline.broker.network.GuardedLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReplicationReceiverTest {
    private final List<ByteBuf> received = new ArrayList<>();
    private final CompletableFuture<Void> closed = new CompletableFuture<>();
    private final EmbeddedChannel channel = new EmbeddedChannel();

    @BeforeEach
    void connect() {
        channel.freezeTime();
        channel.pipeline()
                .addLast(new ReplicationReceiver(
                        new GuardedLoop(channel.eventLoop(), closed::completeExceptionally),
                        2,
                        new FrameDecoder(channel.alloc(), 64),
                        received::add,
                        () -> closed.complete(null)));
    }

    @Test
    void pingsKeepAnIdleConnectionOpenAndGoNoFurther() {
        for (int second = 0; second < 10; second++) {
            passOneSecond();
            channel.writeInbound(channel.<ByteBuf>readOutbound());
        }

        assertThat(closed).isNotDone();
        assertThat(received).isEmpty();
    }

    @Test
    void connectionThatFallsSilentIsClosed() {
        for (int second = 0; second < 4; second++) {
            passOneSecond();
        }

        assertThat(closed).isCompleted();
        channel.finishAndReleaseAll();
    }

    private void passOneSecond() {
        channel.advanceTimeBy(1, TimeUnit.SECONDS);
        channel.runPendingTasks();
    }
}
