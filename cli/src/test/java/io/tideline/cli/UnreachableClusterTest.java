package io.tideline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class UnreachableClusterTest {
    @AutoClose
    private final Socket notListening = new Socket();

    private String address;

    @BeforeEach
    void reservePort() throws IOException {
        notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        address = "127.0.0.1:" + notListening.getLocalPort();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "-b %s topic list",
                "node -b %s list",
                "produce t --bootstrap-server %s",
                "cluster health --wait -b %s"
            })
    void closedPortGetsOneLineWhereverTheOptionStands(String command) {
        Run run = Run.in(
                Map.of("TIDELINE_BOOTSTRAP", "overridden"),
                (command.formatted(address) + " --timeout 300ms").split(" ", -1));

        assertThat(run.status()).isEqualTo(3);
        assertThat(run.err()).hasLineCount(1).startsWith("Cannot reach a cluster at " + address);
    }

    @Test
    void addressComesFromTheEnvironmentAndIsBlamedOnIt() {
        assertThat(Run.in(Map.of("TIDELINE_BOOTSTRAP", address + "\r"), "group", "list", "--timeout", "300ms")
                        .err())
                .contains(address);
        assertThat(Run.in(Map.of("TIDELINE_BOOTSTRAP", "nowhere"), "group", "list")
                        .err())
                .startsWith("TIDELINE_BOOTSTRAP: 'nowhere'");
    }
}
