package io.tideline.broker.control;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.tideline.broker.control.session.AdminCalls;
import io.tideline.broker.control.session.ImageListener;
import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.peer.ReplicationAcceptor;
import io.tideline.broker.startup.StartupException;
import io.tideline.metadata.clock.ClusterClock;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.liveness.StallClock;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.metadata.topic.TopicSpec;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.AddRaftVoterRequest;
import io.tideline.protocol.message.RemoveRaftVoterRequest;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** One process's control plane, with a data plane that only records what it is told. */
final class TestNode implements ImageListener, ReplicationAcceptor, AutoCloseable {
    final int id;
    final List<ImageChange> changes = new CopyOnWriteArrayList<>();
    final List<OptionalLong> epochs = new CopyOnWriteArrayList<>();
    final CompletableFuture<Throwable> fatal = new CompletableFuture<>();
    final MeterRegistry meters = new SimpleMeterRegistry();
    final DataFolder folder;
    final ControlPlane control;

    /** What the listener returns. */
    volatile CompletableFuture<Void> applied = CompletableFuture.completedFuture(null);

    /** What the listener waits for on the control loop, which freezes the node. */
    volatile CompletableFuture<Void> thawed = CompletableFuture.completedFuture(null);

    volatile long diskProgress = StallClock.IDLE;

    volatile ReplicationAcceptor acceptor = (channel, follower, epoch) -> channel.close();

    TestNode(ControlConfig config, Path path, EventLoop replicationLoop) {
        id = config.nodeId();
        folder = DataFolder.open(path, id);
        try {
            control = ControlPlane.start(
                    config,
                    folder,
                    new DataPlane(
                            replicationLoop,
                            this,
                            this,
                            () -> diskProgress,
                            new ClusterClock(System::currentTimeMillis, () -> System.nanoTime() / 1_000_000)),
                    meters,
                    fatal::complete);
        } catch (StartupException refused) {
            folder.close();
            throw refused;
        }
    }

    @Override
    public CompletableFuture<Void> apply(ImageChange change, OptionalLong myNodeEpoch) {
        epochs.add(myNodeEpoch);
        changes.add(change);
        thawed.join();
        return applied;
    }

    @Override
    public void accept(Channel channel, int followerId, long followerNodeEpoch) {
        acceptor.accept(channel, followerId, followerNodeEpoch);
    }

    ClusterImage image() {
        return changes.isEmpty()
                ? ClusterImage.empty("none")
                : changes.get(changes.size() - 1).image();
    }

    OptionalLong epoch() {
        return epochs.isEmpty() ? OptionalLong.empty() : epochs.get(epochs.size() - 1);
    }

    CompletableFuture<List<TopicOutcome>> startCreating(String name, int partitions) {
        return control.createTopics(
                List.of(TopicSpec.of(name, partitions, TopicSpec.DEFAULT)), false, TestCluster.TIMEOUT);
    }

    Topic create(String name, int partitions) {
        assertThat(startCreating(name, partitions).join()).hasOnlyElementsOfType(TopicOutcome.Done.class);
        return topic(name);
    }

    CompletableFuture<Refusal> startAdding(int voter) {
        return control.forward(
                        AdminCalls.ADD_RAFT_VOTER,
                        new AddRaftVoterRequest(null, 0, voter, new UUID(0, 0), List.of(), true),
                        TestCluster.TIMEOUT)
                .thenApply(response -> outcome(response.errorCode(), response.errorMessage()));
    }

    CompletableFuture<Refusal> startRemoving(int voter) {
        return control.forward(
                        AdminCalls.REMOVE_RAFT_VOTER,
                        new RemoveRaftVoterRequest(null, voter, new UUID(0, 0)),
                        TestCluster.TIMEOUT)
                .thenApply(response -> outcome(response.errorCode(), response.errorMessage()));
    }

    void addVoter(int voter) {
        assertThat(startAdding(voter).join()).isNull();
    }

    void removeVoter(int voter) {
        assertThat(startRemoving(voter).join()).isNull();
    }

    private static Refusal outcome(short error, String message) {
        return error == 0 ? null : new Refusal(ErrorCode.of(error), message);
    }

    Topic topic(String name) {
        return image().topic(name).orElseThrow();
    }

    void assertStops(String reason) {
        assertThat(fatal.join()).isInstanceOf(StartupException.class).hasMessageContaining(reason);
        assertThat(changes).isEmpty();
    }

    @Override
    public void close() {
        thawed.complete(null);
        control.close();
        folder.close();
    }
}
