package io.tideline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class UnreachableClusterTest {
    private final StringWriter err = new StringWriter();

    @ParameterizedTest
    @ValueSource(
            strings = {"node --bootstrap %s list", "node resume 1 --bootstrap %s", "node balance pause --bootstrap %s"})
    void closedPortGetsOneSentence(String command) throws IOException {
        try (Socket notListening = new Socket()) {
            notListening.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            String address = "127.0.0.1:" + notListening.getLocalPort();

            assertThat(run(command.formatted(address))).isEqualTo(1);

            assertThat(err.toString()).hasLineCount(1).contains("Cannot reach a node at " + address, "--bootstrap");
        }
    }

    @Test
    void otherProtocolIsNamedAsSuch() throws IOException {
        try (ServerSocket web = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            CompletableFuture<Integer> status =
                    CompletableFuture.supplyAsync(() -> run("node list --bootstrap 127.0.0.1:" + web.getLocalPort()));
            try (Socket client = web.accept();
                    OutputStream answer = client.getOutputStream()) {
                answer.write("HTTP/1.1 400 Bad Request\r\n\r\n".getBytes(UTF_8));

                assertThat(status.join()).isEqualTo(1);
            }
            assertThat(err.toString()).hasLineCount(1).contains("not a Tideline node's client port");
        }
    }

    private int run(String command) {
        return Main.commandLine().setErr(new PrintWriter(err, true)).execute(command.split(" ", -1));
    }
}
