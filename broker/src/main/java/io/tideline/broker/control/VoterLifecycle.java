package io.tideline.broker.control;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.broker.bootstrap.AddressClaims;
import io.tideline.broker.bootstrap.ClusterBootstrap;
import io.tideline.broker.bootstrap.KnownVoters;
import io.tideline.broker.bootstrap.QuorumRecovery;
import io.tideline.broker.bootstrap.VoterDiscovery;
import io.tideline.broker.control.session.ControllerLink;
import io.tideline.broker.control.session.QuorumMembership;
import io.tideline.broker.control.session.SeatCall;
import io.tideline.broker.control.session.SeatReply;
import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.network.Transport;
import io.tideline.broker.peer.ControlLoop;
import io.tideline.broker.peer.ControlScheduler;
import io.tideline.broker.peer.LocalPeer;
import io.tideline.broker.peer.Meeting;
import io.tideline.broker.peer.PeerDialer;
import io.tideline.broker.startup.StartupException;
import io.tideline.durable.DurableFiles;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.VoterSet;
import io.tideline.metadata.quorum.QuorumException;
import io.tideline.metadata.quorum.QuorumLineage;
import io.tideline.metadata.quorum.Voter;
import io.tideline.protocol.Endpoint;
import java.nio.file.AccessDeniedException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts and stops this node's voter. A node gets a seat, which is membership of the Raft group, by bootstrapping the
 * cluster, from its own files, as the replacement of its earlier self, or because the metadata says so. Belongs to the
 * control loop.
 *
 * <p>A voter that has lost its votes or its log, or has old ones, must not use its Ratis id again. It serves as a plain
 * node while the controller removes that id, and then starts afresh under a new disk id. Its old files stay until then,
 * so nothing is destroyed unless a quorum has shown that it can do without them.
 */
final class VoterLifecycle implements QuorumMembership, VoterDiscovery.Listener, LocalVoter.Owner {
    private static final Logger LOG = LoggerFactory.getLogger(VoterLifecycle.class);

    private static final long REOPEN_MILLIS = 10_000;
    private static final long REOPEN_DISMISSED_MILLIS = 1000;
    private static final long FULL_DISK_PAUSE_MILLIS = 200;

    private enum State {
        /** Has no seat, and needs none. */
        PLAIN,
        /** Waiting for other voters, the disk or Ratis. */
        BUSY,
        /** Needs a seat, and has yet to give up its disk id. */
        SEATLESS,
        /** Needs a seat, and has a disk id that no quorum has seen vote. */
        ASKING,
        RUNNING
    }

    private final ControlConfig config;
    private final ControlLoop loop;
    private final LocalPeer self;
    private final DataFolder folder;
    private final KnownVoters known;
    private final AddressClaims claims;
    private final Supplier<ControllerLink> link;
    private final MeterRegistry meters;
    private final SecondClusterWatch secondCluster;

    private State state = State.BUSY;
    private boolean changingLineage;
    private boolean hasStartedAfresh;
    private boolean madeRoomForStart;
    private @Nullable VoterDiscovery discovery;
    private volatile @Nullable LocalVoter localVoter;

    VoterLifecycle(
            ControlConfig config,
            ControlLoop loop,
            LocalPeer self,
            DataFolder folder,
            KnownVoters known,
            AddressClaims claims,
            Supplier<ControllerLink> link,
            MeterRegistry meters) {
        this.config = config;
        this.loop = loop;
        this.self = self;
        this.folder = folder;
        this.known = known;
        this.claims = claims;
        this.link = link;
        this.meters = meters;
        this.secondCluster = new SecondClusterWatch(config, loop, meters);
    }

    /** A voter looks for a controller only once it knows which cluster it is of. */
    void start(Optional<ClusterBootstrap> stored) {
        if (stored.isPresent()
                && stored.get().includes(voter())
                && stored.get().founders().size() == 1) {
            resumeUnlessOutgrown(stored.get());
        } else if (stored.isPresent() && stored.get().includes(voter())) {
            newDiscovery().resume(stored.get());
        } else if (stored.isEmpty() && !known.ids().contains(config.nodeId())) {
            state = State.PLAIN;
            link.get().start();
        } else if (folder.clusterId().isPresent()) {
            awaitSeat("its files as a voter are missing or out of date");
        } else if (config.clusterId() != null) {
            awaitSeat("its data folder is empty, and a node with 'cluster.id' founds no cluster");
        } else {
            newDiscovery().found();
        }
    }

    /** For any thread. */
    Optional<LocalVoter> localVoter() {
        return Optional.ofNullable(localVoter);
    }

    /**
     * Answers another voter's {@link Meeting}. Empty while this node must count neither as a member of the cluster nor
     * as an empty voter with which to bootstrap one.
     */
    Optional<Meeting> answer(Meeting theirs) {
        return Optional.ofNullable(discovery).map(open -> open.answer(theirs));
    }

    @Override
    public Set<Integer> listedVoters() {
        return known.listed();
    }

    @Override
    public Set<Integer> knownVoters() {
        return known.ids();
    }

    @Override
    public Map<Integer, Endpoint> voterAddresses(int round) {
        return known.addresses(round);
    }

    @Override
    public void nodesChanged(ClusterImage image) {
        known.follow(image, loop);
        secondCluster.follow(image);
    }

    @Override
    public boolean hasVoter() {
        return localVoter != null;
    }

    @Override
    public void controllerGone(int nodeId) {
        localVoter().ifPresent(own -> own.quorum().voterGone(nodeId));
    }

    @Override
    public void reconcile(ClusterImage image) {
        VoterSet voters = image.voters().orElse(null);
        if (voters == null || state == State.BUSY || changingLineage) {
            return;
        }
        boolean involved = voters.involved().contains(config.nodeId());
        if (state == State.PLAIN && voters.target().contains(config.nodeId())) {
            LOG.info("Node {} is to be a voter", config.nodeId());
            state = State.SEATLESS;
        } else if (state != State.PLAIN && !involved) {
            LOG.info("Node {} is not a voter any more", config.nodeId());
            // The disk id is replaced before the votes that were cast under it are deleted.
            stopVoter(
                    folder::renewDiskId,
                    () -> loop.onDisk(
                            () -> DurableFiles.deleteTree(VoterDiscovery.quorumFolder(folder)),
                            () -> state = State.PLAIN));
        } else if (state == State.RUNNING) {
            requireNonNull(discovery).votersChanged(voters.involved());
        }
    }

    @Override
    public boolean isVoterRunning() {
        return state == State.RUNNING;
    }

    @Override
    public Optional<SeatCall> seatRequest() {
        if (state == State.SEATLESS) {
            state = State.BUSY;
            loop.onDisk(folder::renewDiskId, () -> state = State.ASKING);
        }
        return state == State.BUSY || state == State.PLAIN
                ? Optional.empty()
                : Optional.of(SeatCall.newBuilder()
                        .setVoter(ClusterBootstrap.encodeVoter(voter()))
                        .setRunning(state == State.RUNNING)
                        .build());
    }

    @Override
    public void seatAnswered(SeatReply reply) {
        if (state != State.ASKING || changingLineage || !reply.hasFounding()) {
            return;
        }
        if (reply.getNext() == SeatReply.Next.NO_SEAT) {
            LOG.info("Node {} is not one of the cluster's voters, and serves as a plain node", config.nodeId());
            state = State.PLAIN;
        } else if (reply.getNext() == SeatReply.Next.START) {
            state = State.BUSY;
            hasStartedAfresh = true;
            newDiscovery().replace(ClusterBootstrap.decode(reply.getFounding()));
        }
    }

    @Override
    public void unseat(String cause, Runnable then) {
        LOG.warn("Node {} gives up its seat as a voter, and will be given a new one: {}", config.nodeId(), cause);
        stopVoter(folder::renewDiskId, () -> {
            state = State.ASKING;
            then.run();
        });
    }

    /** Goes over, as a plain node, to a quorum that has been rebuilt without this node's vote. */
    void supersede(String clusterId, QuorumLineage later) {
        if (changingLineage || !later.supersedes(folder.lineage())) {
            return;
        }
        LOG.info("Node {} joins a quorum that has been rebuilt from one voter", config.nodeId());
        changingLineage = true;
        stopVoter(
                () -> folder.joinCluster(clusterId),
                () -> loop.onDisk(
                        () -> {
                            QuorumRecovery.setQuorumAside(folder);
                            folder.joinLineage(later, UUID.randomUUID());
                        },
                        () -> {
                            changingLineage = false;
                            state = State.PLAIN;
                            link.get().lineageChanged();
                        }));
    }

    @Override
    public void founded() {
        LocalVoter starting = new LocalVoter(config, loop, self, this, folder, meters);
        localVoter = starting;
        loop.when(
                starting.quorum().started(),
                nothing -> {
                    if (localVoter == starting) {
                        state = State.RUNNING;
                        requireNonNull(discovery).greetOthers();
                    }
                },
                loop::fail);
        link.get().start();
    }

    @Override
    public void foundedWithoutThisDisk() {
        awaitSeat("its data folder is empty");
    }

    @Override
    public void voterStarted(Voter voter) {
        localVoter().ifPresent(own -> own.quorum().voterStarted(voter));
    }

    @Override
    public void voterLeft(int nodeId) {
        localVoter().ifPresent(own -> own.quorum().voterLeft(nodeId));
    }

    @Override
    public int lastController() {
        return link.get().lastControllerId();
    }

    @Override
    public ClusterBootstrap bootstrap() {
        return requireNonNull(discovery).bootstrap();
    }

    @Override
    public void failed(LocalVoter broken, Throwable cause) {
        if (broken != localVoter) {
            return;
        }
        if (cause instanceof QuorumException refusal && refusal.isAboutListener()) {
            throw Transport.cannotListen(config.raftListener(), "raft.listener", cause);
        }
        boolean hadStarted = broken.quorum().started().isDone();
        ClusterBootstrap stored = bootstrap();
        AtomicBoolean diskFull = new AtomicBoolean();
        stopVoter(() -> diskFull.set(folder.makeRoom()), () -> {
            // A start that fails again, though room was made for it, has another cause.
            boolean worthAnotherTry = diskFull.get() && (hadStarted || !madeRoomForStart);
            madeRoomForStart = worthAnotherTry;
            if (worthAnotherTry) {
                // Ratis writes past the reserve, and gives up at the first write that finds no room.
                LOG.warn("Starting this node's voter again, which has failed on the full disk: {}", cause.toString());
                loop.after(FULL_DISK_PAUSE_MILLIS, () -> {
                    if (mayResume(stored)) {
                        newDiscovery().resume(stored);
                    }
                });
            } else if (!(cause instanceof QuorumException unreadable)) {
                loop.fail(cause);
            } else if (unreadable.isDismissal() && stored.founders().size() > 1) {
                // If it has been removed, the metadata will say so. Until then its vote may be needed.
                awaitSeatOrRetry(stored, "Ratis has shut its voter down", REOPEN_DISMISSED_MILLIS);
            } else if (hadStarted
                    || hasStartedAfresh
                    || stored.founders().size() == 1
                    || cause.getCause() instanceof AccessDeniedException) {
                throw new StartupException(requireNonNull(cause.getMessage()), cause);
            } else {
                String why = requireNonNull(unreadable.getCause()).getMessage();
                awaitSeatOrRetry(stored, "its metadata log cannot be used (" + why + ")", REOPEN_MILLIS);
            }
        });
    }

    /** A sole voter elects itself, even on a backup from before others were added. So it first asks any node that it knows. */
    private void resumeUnlessOutgrown(ClusterBootstrap stored) {
        PeerDialer dialer = new PeerDialer(loop, self);
        List<CompletableFuture<Boolean>> answers = known.addresses(0).entrySet().stream()
                .filter(node -> node.getKey() != config.nodeId())
                .map(node -> dialer.ask(
                                node.getValue(),
                                self.identity()
                                        .helloTo(node.getKey())
                                        .setMeeting(Meeting.getDefaultInstance())
                                        .build())
                        .handle((welcome, unreachable) -> welcome != null
                                && welcome.hasController()
                                && welcome.getController().getNodeId() != config.nodeId()))
                .toList();
        loop.when(
                CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new)),
                all -> {
                    if (!mayResume(stored)) {
                        return;
                    }
                    if (answers.stream().anyMatch(CompletableFuture::join)) {
                        awaitSeat("its files are from when it was the only voter");
                    } else {
                        newDiscovery().resume(stored);
                    }
                },
                loop::fail);
    }

    private void awaitSeatOrRetry(ClusterBootstrap stored, String cause, long reopenMillis) {
        awaitSeat(cause);
        // The cause may pass, and if most voters have it there is no controller to help.
        loop.after(reopenMillis, () -> {
            if (state == State.SEATLESS && mayResume(stored)) {
                state = State.BUSY;
                newDiscovery().resume(stored);
            }
        });
    }

    private boolean mayResume(ClusterBootstrap stored) {
        return !changingLineage && stored.includes(voter());
    }

    private void awaitSeat(String cause) {
        LOG.warn(
                "Node {} cannot vote, as {}. If it is meant to, the other voters will give it a new seat once they have a controller",
                config.nodeId(),
                cause);
        stopDiscovery();
        state = State.SEATLESS;
        link.get().start();
    }

    private void stopVoter(ControlScheduler.DiskTask alsoOnDisk, Runnable then) {
        LocalVoter leaving = localVoter;
        state = State.BUSY;
        localVoter = null;
        stopDiscovery();
        if (leaving != null) {
            leaving.leave();
        }
        loop.onDisk(
                () -> {
                    alsoOnDisk.run();
                    if (leaving != null) {
                        leaving.close();
                    }
                },
                then);
    }

    private VoterDiscovery newDiscovery() {
        discovery = new VoterDiscovery(loop, self, folder, voter(), known, claims, this);
        return discovery;
    }

    private void stopDiscovery() {
        if (discovery != null) {
            discovery.stop();
            discovery = null;
        }
    }

    private Voter voter() {
        return new Voter(config.nodeId(), folder.diskId(), config.raftEndpoint());
    }
}
