package io.tideline.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.embedded.EmbeddedChannel;
import org.junit.jupiter.api.Test;

class AcknowledgementDropperTest {
    @Test
    void passesTheEmptyTokenThatEndsAnOldClientsLogin() {
        EmbeddedChannel toNode = new EmbeddedChannel();
        AcknowledgementDropper.install(toNode.pipeline(), 1, new LinkFaults());

        toNode.writeInbound(Unpooled.copyInt(0));

        assertThat(toNode.<ByteBuf>readInbound()).isEqualTo(Unpooled.copyInt(0));
    }
}
