package io.tideline.broker.control;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.tideline.broker.bootstrap.ClusterBootstrap;
import io.tideline.broker.bootstrap.VoterDiscovery;
import io.tideline.broker.control.session.ActiveController;
import io.tideline.broker.control.session.QuorumLeader;
import io.tideline.broker.control.session.RecentEntries;
import io.tideline.broker.control.session.SessionContext;
import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.peer.ControlLoop;
import io.tideline.broker.peer.ControllerInfo;
import io.tideline.broker.peer.FoundingRecord;
import io.tideline.broker.peer.LocalPeer;
import io.tideline.broker.peer.PeerDialer;
import io.tideline.broker.peer.VoterInfo;
import io.tideline.broker.tls.TlsEndpoint;
import io.tideline.metadata.controller.Controller;
import io.tideline.metadata.controller.MetadataLog;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.quorum.Quorum;
import io.tideline.metadata.quorum.QuorumConfig;
import io.tideline.metadata.quorum.QuorumListener;
import io.tideline.metadata.quorum.Voter;
import io.tideline.metadata.quorum.VoterJoinStep;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.records.StoredEndpoints;
import io.tideline.protocol.IdText;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.metrics.LatencyBuckets;
import java.security.SecureRandom;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * This node's voter: its member of the Raft group, and the controller while that member leads. Belongs to the control
 * loop, onto which it moves the quorum's callbacks.
 */
final class LocalVoter implements MetadataLog, QuorumLeader, AutoCloseable {
    /** What a voter needs of its node. */
    interface Owner {
        int lastController();

        /** The bootstrap record as it is now, with the voters that have replaced others. */
        ClusterBootstrap bootstrap();

        /** Ratis has stopped, or could not be started. */
        void failed(LocalVoter localVoter, Throwable cause);
    }

    private final ControlConfig config;
    private final ControlLoop loop;
    private final LocalPeer self;
    private final RecentEntries recent;
    private final ChangeReporter reporter;
    private final Timer commitTime;
    private final Quorum quorum;
    private final Owner owner;
    private volatile @Nullable ActiveController active;
    private boolean left;

    LocalVoter(
            ControlConfig config,
            ControlLoop loop,
            LocalPeer self,
            Owner owner,
            DataFolder folder,
            MeterRegistry meters) {
        ClusterBootstrap bootstrap = owner.bootstrap();
        this.owner = owner;
        this.config = config;
        this.loop = loop;
        this.self = self;
        this.recent = new RecentEntries(ClusterImage.empty(IdText.of(bootstrap.clusterId())));
        this.reporter = new ChangeReporter(meters);
        this.commitTime = Timer.builder("tideline.controller.commit")
                .description("From offering a metadata entry to the quorum until it is applied")
                .serviceLevelObjectives(LatencyBuckets.latency())
                .register(meters);
        this.quorum = Quorum.start(
                new QuorumConfig(
                        bootstrap.clusterId(),
                        folder.lineage(),
                        config.nodeId(),
                        bootstrap.founders(),
                        !bootstrap.replacement(),
                        config.raftListener(),
                        self.tls().map(TlsEndpoint::forQuorum).orElse(null),
                        VoterDiscovery.quorumFolder(folder),
                        config.environment()),
                new QuorumEvents());
    }

    Quorum quorum() {
        return quorum;
    }

    @Override
    public int lastController() {
        return owner.lastController();
    }

    @Override
    public FoundingRecord bootstrapRecord() {
        return owner.bootstrap().encode();
    }

    @Override
    public void transferLeadership() {
        quorum.transferLeadership();
    }

    @Override
    public CompletableFuture<VoterJoinStep> addVoter(VoterInfo voter, boolean running) {
        return quorum.addVoter(ClusterBootstrap.decodeVoter(voter), running);
    }

    @Override
    public CompletableFuture<Boolean> hasVoter(int nodeId) {
        return quorum.hasVoter(nodeId);
    }

    @Override
    public CompletableFuture<Boolean> removeVoter(int nodeId) {
        return quorum.removeVoter(nodeId);
    }

    @Override
    public CompletableFuture<Optional<String>> secondClusterRemedy() {
        String clusterId = image().clusterId();
        return CompletableFuture.supplyAsync(
                        () -> SecondCluster.remedy(config, clusterId), task -> loop.onDisk(task::run, () -> {}))
                .thenApplyAsync(Function.identity(), loop::execute);
    }

    /** Other threads may only ask whether there is one. */
    Optional<ActiveController> controller() {
        return Optional.ofNullable(active);
    }

    @Override
    public ClusterImage image() {
        return recent.image();
    }

    @Override
    public void append(MetadataEntry entry, Consumer<Boolean> whenKnown) {
        Timer.Sample sample = Timer.start();
        // Always through the loop's queue, and so after the callback that applies the entry.
        quorum.append(entry)
                .thenAccept(applied -> loop.execute(() -> {
                    if (applied) {
                        sample.stop(commitTime);
                    }
                    whenKnown.accept(applied);
                }));
    }

    @Override
    public void close() {
        quorum.close();
    }

    /** Resigns as controller, and never becomes one again. {@link #close} must follow. */
    void leave() {
        left = true;
        resignController();
    }

    private void becomeController(long term) {
        if (left) {
            return;
        }
        Invariant.check(active == null, "a controller started before the last one had resigned");
        ControllerInfo info = ControllerInfo.newBuilder()
                .setNodeId(config.nodeId())
                .setTerm(term)
                .setPeerAddress(StoredEndpoints.encode(config.peerEndpoint()))
                .build();
        Set<Integer> founders =
                owner.bootstrap().founders().stream().map(Voter::nodeId).collect(Collectors.toSet());
        ActiveController controller = new ActiveController(
                new SessionContext(loop, new PeerDialer(loop, self), self.identity()),
                info,
                recent,
                Controller.start(this, founders, config.settings(), config.upgradeFinalizeDelay(), new SecureRandom()),
                this);
        active = controller;
        controller.announceToOthers(config.voters());
    }

    private void resignController() {
        controller().ifPresent(ActiveController::resign);
        active = null;
    }

    private void onCommitted(MetadataEntry entry, ImageChange change) {
        ClusterImage before = recent.image();
        recent.add(entry, change.image());
        controller().ifPresent(controller -> {
            controller.committed(change);
            reporter.committed(before, entry, change);
        });
    }

    /** Runs on Ratis's threads. */
    private final class QuorumEvents implements QuorumListener {
        @Override
        public void loaded(ClusterImage image) {
            loop.execute(() -> recent.reset(image));
        }

        @Override
        public void applied(MetadataEntry entry, ImageChange change) {
            loop.execute(() -> onCommitted(entry, change));
        }

        @Override
        public void leading(long term) {
            loop.execute(() -> becomeController(term));
        }

        @Override
        public void notLeading() {
            loop.execute(LocalVoter.this::resignController);
        }

        @Override
        public void failed(Throwable cause) {
            loop.execute(() -> owner.failed(LocalVoter.this, cause));
        }
    }
}
