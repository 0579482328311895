package io.tideline.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.protocol.Endpoint;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NetworkTest {
    private static final NetworkLink LINK = new NetworkLink(1, 2);

    private final PortAllocator portAllocator = new PortAllocator();
    private final Network network = new Network();
    private final Endpoint listener = portAllocator.take();
    private final Endpoint relay = portAllocator.take();

    @BeforeEach
    void addRelay() {
        network.addRelay(LINK, relay, listener, /* readsRequests= */ false);
    }

    @AfterEach
    void close() {
        network.close();
        portAllocator.close();
    }

    @Test
    void deadNodeRefusesUnlessItsLinkIsCut() throws IOException {
        assertThatThrownBy(this::dial).isInstanceOf(ConnectException.class);

        network.change(faults -> faults.cut(LINK));

        try (Socket caller = dial()) {
            network.change(faults -> faults.heal(1));
            assertThat(caller.getInputStream().read()).isEqualTo(-1);
        }
    }

    @Test
    void oneWayCutHoldsBytesAndTheCloseUntilItHealsAndCarriesTheOtherWay() throws IOException {
        network.setUp(2, true);
        try (ServerSocket server = new ServerSocket(listener.port(), 1, InetAddress.getByName(listener.host()));
                Socket caller = dial();
                Socket callee = server.accept()) {
            network.change(faults -> faults.cut(LINK));

            caller.getOutputStream().write(1);
            callee.getOutputStream().write(2);

            assertThat(caller.getInputStream().read()).isEqualTo(2);
            caller.shutdownOutput();
            assertThat(caller.getInputStream().read()).isEqualTo(-1);
            assertThat(callee.getInputStream().available()).isZero();
            network.change(faults -> faults.heal(1));
            assertThat(callee.getInputStream().readAllBytes()).containsExactly(1);
        }
    }

    private Socket dial() throws IOException {
        Socket socket = new Socket(InetAddress.getByName(relay.host()), relay.port());
        socket.setSoTimeout((int) Workload.TIMEOUT.toMillis());
        return socket;
    }
}
