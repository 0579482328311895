package io.tideline.simulator;

import io.tideline.broker.control.session.ActiveController;
import io.tideline.broker.control.session.QuorumLeader;
import io.tideline.broker.control.session.RecentEntries;
import io.tideline.broker.peer.ControllerInfo;
import io.tideline.broker.peer.FoundingRecord;
import io.tideline.broker.peer.VoterInfo;
import io.tideline.metadata.controller.Controller;
import io.tideline.metadata.controller.ControllerSettings;
import io.tideline.metadata.controller.MetadataLog;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.quorum.VoterJoinStep;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.records.StoredEndpoints;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One voter's term as controller: connects the production controller and its sessions to the {@link RaftStandIn}. */
final class ControllerTerm implements MetadataLog, QuorumLeader {
    final NodeProcess process;
    final ActiveController sessions;

    private final World world;
    private final RecentEntries recent;
    private final Controller controller;
    private boolean resigned;

    ControllerTerm(World world, NodeProcess process, long number, RecentEntries recent) {
        this.world = world;
        this.process = process;
        this.recent = recent;
        this.controller =
                Controller.start(this, world.voters, ControllerSettings.ON, Duration.ofSeconds(2), world.random);
        ControllerInfo info = ControllerInfo.newBuilder()
                .setNodeId(process.host.id)
                .setTerm(number)
                .setPeerAddress(StoredEndpoints.encode(SimulatedDialer.addressOf(process.host.id)))
                .build();
        this.sessions = new ActiveController(process.control.context, info, recent, controller, this);
        sessions.announceToOthers(SimulatedDialer.addressesOf(world.voters));
    }

    /** Runs a task on the control loop. */
    void execute(Runnable task) {
        process.control.scheduler.execute(task);
    }

    /** Makes a call on the control loop. */
    void call(Consumer<Controller> call) {
        execute(() -> call.accept(controller));
    }

    void onCommitted(MetadataEntry entry, ImageChange change) {
        recent.add(entry, change.image());
        if (!resigned) {
            sessions.committed(change);
        }
    }

    void resign() {
        if (!resigned) {
            resigned = true;
            process.control.term = null;
            sessions.resign();
        }
    }

    @Override
    public ClusterImage image() {
        return recent.image();
    }

    @Override
    public void append(MetadataEntry entry, Consumer<Boolean> whenKnown) {
        world.raft.offer(this, entry, whenKnown);
    }

    @Override
    public int lastController() {
        return process.control.link.lastControllerId();
    }

    @Override
    public FoundingRecord bootstrapRecord() {
        return FoundingRecord.getDefaultInstance();
    }

    @Override
    public void transferLeadership() {
        world.raft.transferLeadership(this);
    }

    @Override
    public CompletableFuture<VoterJoinStep> addVoter(VoterInfo voter, boolean running) {
        return CompletableFuture.completedFuture(VoterJoinStep.SEATED);
    }

    @Override
    public CompletableFuture<Boolean> hasVoter(int nodeId) {
        throw votersNeverChange();
    }

    @Override
    public CompletableFuture<Boolean> removeVoter(int nodeId) {
        throw votersNeverChange();
    }

    @Override
    public CompletableFuture<Optional<String>> secondClusterRemedy() {
        throw votersNeverChange();
    }

    private static AssertionError votersNeverChange() {
        return new AssertionError("The controller is changing the voters, which nobody has asked for");
    }
}
