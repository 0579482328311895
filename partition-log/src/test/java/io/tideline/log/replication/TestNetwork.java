package io.tideline.log.replication;

import io.tideline.log.fake.TaskQueue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Connections between test nodes, over one wire for each direction that a test can hold up. */
final class TestNetwork {
    private final Map<Integer, TaskQueue> wires = new TreeMap<>();
    private final List<Connection> connections = new ArrayList<>();

    TaskQueue wire(TestNode from, TestNode to) {
        return wires.computeIfAbsent(from.id * 10 + to.id, unused -> new TaskQueue());
    }

    List<TaskQueue> wires() {
        return List.copyOf(wires.values());
    }

    Surroundings.Dialing dial(TestNode follower, TestNode leader, long nodeEpoch, Upstream upstream) {
        Connection connection = new Connection(follower, leader, nodeEpoch, upstream);
        connections.add(connection);
        follower.execute(connection::connect);
        return connection;
    }

    void redial() {
        List.copyOf(connections).forEach(Connection::connect);
    }

    /** Closes the node's connections, and loses whatever was on its way over them. */
    void reset(TestNode node) {
        connections.stream()
                .filter(connection -> connection.follower == node || connection.leader == node)
                .forEach(Connection::disconnect);
    }

    void onCrash(TestNode node) {
        reset(node);
        connections.removeIf(connection -> connection.follower == node);
    }

    private final class Connection implements Surroundings.Dialing {
        final TestNode follower;
        final TestNode leader;
        private final long nodeEpoch;
        private final Upstream upstream;
        private Feed feed;
        private int generation;

        Connection(TestNode follower, TestNode leader, long nodeEpoch, Upstream upstream) {
            this.follower = follower;
            this.leader = leader;
            this.nodeEpoch = nodeEpoch;
            this.upstream = upstream;
        }

        void connect() {
            if (feed != null || !leader.isUp() || !connections.contains(this)) {
                return;
            }
            feed = leader.replicas.accept(follower.id, nodeEpoch, link(wire(leader, follower), upstream::receive));
            upstream.onConnected(link(wire(follower, leader), feed::receive));
        }

        void disconnect() {
            Feed closing = feed;
            if (closing != null) {
                feed = null;
                generation++;
                closing.close();
                upstream.onDisconnected();
            }
        }

        @Override
        public void stop() {
            connections.remove(this);
            upstream.onDisconnected();
            // What the follower has sent still arrives.
            wire(follower, leader).execute(this::disconnect);
        }

        private <M> Link<M> link(TaskQueue wire, Consumer<M> receiver) {
            int mine = generation;
            return new Link<>() {
                @Override
                public void send(M message) {
                    wire.execute(() -> {
                        if (generation == mine) {
                            receiver.accept(message);
                        }
                        if (message instanceof ToFollower.Batches batches) {
                            batches.bytes().release();
                        } else if (message instanceof Repair.Copy copy) {
                            copy.bytes().release();
                        }
                    });
                }

                @Override
                public void close() {
                    wire.execute(() -> {
                        if (generation == mine) {
                            disconnect();
                        }
                    });
                }
            };
        }
    }
}
