package io.tideline.simulator;

import io.tideline.broker.peer.Dialer;
import io.tideline.broker.peer.Hello;
import io.tideline.broker.peer.Welcome;
import io.tideline.metadata.liveness.FailureDetector;
import io.tideline.protocol.Endpoint;
import java.io.IOException;
import java.net.ConnectException;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Opens one process's control connections. A node's address has its id for a port. */
final class SimulatedDialer implements Dialer {
    private final World world;
    private final NodeProcess process;

    SimulatedDialer(World world, NodeProcess process) {
        this.world = world;
        this.process = process;
    }

    static Endpoint addressOf(int nodeId) {
        return new Endpoint("simulated", nodeId);
    }

    static Map<Integer, Endpoint> addressesOf(Set<Integer> nodeIds) {
        Map<Integer, Endpoint> addresses = new TreeMap<>();
        nodeIds.forEach(nodeId -> addresses.put(nodeId, addressOf(nodeId)));
        return addresses;
    }

    @Override
    public CompletableFuture<Answer> dial(Endpoint endpoint, Hello hello) {
        CompletableFuture<Answer> answer = new CompletableFuture<>();
        Runnable refused = () -> answer.completeExceptionally(new ConnectException());
        Runnable unanswered = () -> {
            if (!answer.isDone()) {
                answer.completeExceptionally(new IOException("no answer"));
            }
        };
        world.network.dial(
                process,
                world.host(endpoint.port()),
                any -> any.controlLoop,
                there -> {
                    if (there.isStopping()) {
                        refused.run();
                        return;
                    }
                    SimulatedChannel channel = SimulatedChannel.connect(world.network, process, there);
                    channel.expect(
                            Welcome.parser(), welcome -> answer.complete(new Answer(welcome, channel)), unanswered);
                    channel.greet(hello);
                },
                failure -> (failure == FailureDetector.Answer.REFUSED ? refused : unanswered).run());
        return answer;
    }

    @Override
    public boolean wasRefused(Throwable failure) {
        return failure instanceof ConnectException;
    }
}
