package io.tideline.broker.listener;

import static io.tideline.broker.listener.Frames.apiVersions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Bugs that a connection must refuse to carry on from. */
class ListenerInvariantsTest {
    @RegisterExtension
    final ListenerFixture node = new ListenerFixture();

    private final EmbeddedClient client = new EmbeddedClient(node, ListenerFixture.LIMITS);
    private final ClientConnection connection = client.channel.pipeline().get(ClientConnection.class);

    @AfterEach
    void disconnect() {
        client.close();
    }

    @Test
    void onlyTheEventLoopAdvancesAConnection() {
        client.send(apiVersions(1));
        assertThat(client.answeredIds()).containsExactly(1);

        assertThatThrownBy(
                        CompletableFuture.runAsync(connection::advance, task -> new Thread(task, "stranger").start())
                                ::join)
                .hasMessageContaining("thread stranger used a client's connection");
    }

    @Test
    void readBufferCannotBeReleasedTwice() {
        PinnedBuffer buffer = new PinnedBuffer(connection.memory(), 1, 100);
        buffer.pin();
        buffer.unpin();

        assertThatIllegalStateException()
                .isThrownBy(buffer::unpin)
                .withMessageContaining("more often than it was pinned");
    }

    @Test
    void connectionCannotReleaseMemoryThatItDoesNotHold() {
        ConnectionMemory memory = new ConnectionMemory(client.listenerContext.connectionQuotas(), "10.0.0.1", () -> {});

        assertThatIllegalStateException().isThrownBy(() -> memory.take(-1)).withMessageContaining("more memory than");
    }
}
