package io.tideline.broker.peer;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class HostNamesTest {
    private static final InetAddress FIRST = NetUtil.createInetAddressFromIpAddressString("127.0.0.2");
    private static final InetAddress SECOND = NetUtil.createInetAddressFromIpAddressString("127.0.0.3");

    private final Queue<Runnable> lookups = new ArrayDeque<>();
    private InetAddress answer;
    private final HostNames names =
            new HostNames(lookups::add, host -> Optional.ofNullable(answer).orElseThrow(UnknownHostException::new));

    @Test
    void nameIsLookedUpAgainAndKeepsItsLastAddressWhileThatFails() {
        assertThat(resolveAs(null)).isCompletedExceptionally();
        assertThat(resolveAs(FIRST)).isCompletedWithValue(FIRST);
        assertThat(resolveAs(SECOND)).isCompletedWithValue(SECOND);
        assertThat(resolveAs(null)).isCompletedWithValue(SECOND);
    }

    @Test
    void nameServerThatHangsHoldsUpNoDialAndOneThread() {
        assertThat(resolveAs(FIRST)).isDone();

        assertThat(List.of(names.resolve("b"), names.resolve("b")))
                .allSatisfy(address -> assertThat(address)
                        .succeedsWithin(Duration.ofMinutes(1))
                        .isEqualTo(FIRST));
        assertThat(lookups).hasSize(1);
    }

    private CompletableFuture<InetAddress> resolveAs(InetAddress now) {
        answer = now;
        CompletableFuture<InetAddress> address = names.resolve("b");
        lookups.remove().run();
        return address;
    }
}
