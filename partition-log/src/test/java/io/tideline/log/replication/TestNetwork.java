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

    ReplicationContext.Dialing dial(TestNode follower, TestNode leader, long nodeEpoch, LeaderSession session) {
        Connection connection = new Connection(follower, leader, nodeEpoch, session);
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

    private final class Connection implements ReplicationContext.Dialing {
        final TestNode follower;
        final TestNode leader;
        private final long nodeEpoch;
        private final LeaderSession toLeader;
        private FollowerSession session;
        private int generation;

        Connection(TestNode follower, TestNode leader, long nodeEpoch, LeaderSession toLeader) {
            this.follower = follower;
            this.leader = leader;
            this.nodeEpoch = nodeEpoch;
            this.toLeader = toLeader;
        }

        void connect() {
            if (session != null || !leader.isUp() || !connections.contains(this)) {
                return;
            }
            session = leader.replicas.accept(follower.id, nodeEpoch, link(wire(leader, follower), toLeader::receive));
            toLeader.onConnected(link(wire(follower, leader), session::receive));
        }

        void disconnect() {
            FollowerSession closing = session;
            if (closing != null) {
                session = null;
                generation++;
                closing.close();
                toLeader.onDisconnected();
            }
        }

        @Override
        public void stop() {
            connections.remove(this);
            toLeader.onDisconnected();
            // What the follower has sent still arrives.
            wire(follower, leader).execute(this::disconnect);
        }

        private <M> ReplicationChannel<M> link(TaskQueue wire, Consumer<M> receiver) {
            int mine = generation;
            return new ReplicationChannel<>() {
                @Override
                public void send(M message) {
                    wire.execute(() -> {
                        if (generation == mine) {
                            receiver.accept(message);
                        }
                        if (message instanceof ToFollower.Batches batches) {
                            batches.bytes().release();
                        } else if (message instanceof RepairMessage.Copy copy) {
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
