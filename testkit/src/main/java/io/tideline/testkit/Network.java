package io.tideline.testkit;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.tideline.broker.network.Transport;
import io.tideline.protocol.Endpoint;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * A TCP relay in front of each listener for each party that dials it, which is how a connection's two ends are known.
 * Nodes tell a dead peer from a silent one by whether its port refuses, so a relay listens only while its node is up or
 * its link is cut. Safe for any thread but its own loop.
 */
final class Network implements AutoCloseable {
    private record Route(int caller, Endpoint listener) {}

    private record Relay(NetworkLink link, Endpoint address, Endpoint target, boolean readsRequests) {}

    private final EventLoopGroup loops = Transport.newLoops("tideline-testkit-network", 1);
    private final LinkFaults faults = new LinkFaults();
    private final Map<Route, Relay> relays = new ConcurrentHashMap<>();
    private final Map<Relay, Channel> listening = new HashMap<>();
    private final Set<Integer> up = new HashSet<>();

    /** Belongs to the loop. */
    private final Set<RelayedConnection> connections = new HashSet<>();

    /** A relay that reads requests can drop acknowledgements, and needs Kafka's protocol in the clear. */
    void addRelay(NetworkLink link, Endpoint address, Endpoint listener, boolean readsRequests) {
        relays.put(new Route(link.from(), listener), new Relay(link, address, listener, readsRequests));
    }

    /** What a party dials to reach a listener. A node reaches its own directly. */
    Endpoint route(int caller, Endpoint listener) {
        Relay relay = relays.get(new Route(caller, listener));
        return relay == null ? listener : relay.address();
    }

    boolean connects(NetworkLink link) {
        return faults.connects(link);
    }

    boolean isFreeOfFaults() {
        return faults.isEmpty();
    }

    synchronized void setUp(int node, boolean isUp) {
        if (isUp ? up.add(node) : up.remove(node)) {
            adjustPorts();
        }
    }

    /** Makes a change between two reads, so that it takes effect on all links at once. */
    synchronized void change(Consumer<LinkFaults> change) {
        onLoop(() -> change.accept(faults));
        adjustPorts();
        onLoop(() -> List.copyOf(connections).forEach(RelayedConnection::proceed));
    }

    @Override
    public synchronized void close() {
        listening.values().forEach(port -> port.close().awaitUninterruptibly());
        listening.clear();
        relays.clear();
        onLoop(() -> List.copyOf(connections).forEach(RelayedConnection::close));
        loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
    }

    private void adjustPorts() {
        for (Relay relay : relays.values()) {
            if (up.contains(relay.link().to()) || !faults.connects(relay.link())) {
                listening.computeIfAbsent(relay, this::listen);
            } else if (listening.containsKey(relay)) {
                listening.remove(relay).close().awaitUninterruptibly();
            }
        }
    }

    private Channel listen(Relay relay) {
        ChannelFuture bound = Transport.listener(loops)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel caller) {
                        RelayedConnection connection = new RelayedConnection(
                                relay.link(), relay.target(), relay.readsRequests(), faults, caller);
                        connections.add(connection);
                        connection.ended().thenRun(() -> connections.remove(connection));
                        connection.proceed();
                    }
                })
                .bind(new InetSocketAddress(
                        relay.address().host(), relay.address().port()))
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IllegalStateException(
                    "Another program has taken %s from the cluster.".formatted(relay.address()), bound.cause());
        }
        return bound.channel();
    }

    private void onLoop(Runnable task) {
        loops.submit(task).syncUninterruptibly();
    }
}
