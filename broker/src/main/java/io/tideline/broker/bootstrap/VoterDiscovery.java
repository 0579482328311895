package io.tideline.broker.bootstrap;

import static java.util.Objects.requireNonNull;

import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.peer.ControlLoop;
import io.tideline.broker.peer.Dialer;
import io.tideline.broker.peer.LocalPeer;
import io.tideline.broker.peer.Meeting;
import io.tideline.broker.peer.PeerDialer;
import io.tideline.broker.peer.Rejection;
import io.tideline.broker.peer.Releases;
import io.tideline.broker.peer.Welcome;
import io.tideline.durable.DurableFiles;
import io.tideline.metadata.quorum.Voter;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.IdText;
import io.tideline.protocol.text.UserText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Exchanges {@link Meeting} messages with the other voters over the peer port: first to bootstrap the cluster, and at
 * every start to learn their Ratis addresses. Belongs to the control loop.
 */
public final class VoterDiscovery {
    private static final Logger LOG = LoggerFactory.getLogger(VoterDiscovery.class);
    private static final long FOUNDING_ROUND_MILLIS = 100;
    private static final long GREET_AGAIN_MILLIS = 2000;

    /** Is told what the exchanges find. */
    public interface Listener {
        /** The record is on disk, so Ratis may start. Called once. */
        void founded();

        /** The cluster exists, and knows this node by a disk that it no longer has, or not as a voter. */
        void foundedWithoutThisDisk();

        /** Another voter has started Ratis, or has turned out to be at a new address or on a new disk. */
        void voterStarted(Voter voter);

        void voterLeft(int nodeId);
    }

    private final ControlLoop loop;
    private final LocalPeer peer;
    private final PeerDialer dialer;
    private final DataFolder folder;
    private final Voter self;
    private final KnownVoters known;
    private final AddressClaims claims;
    private final Listener listener;
    private final Set<Integer> alreadyLogged = new HashSet<>();
    private final Set<Integer> greeting = new HashSet<>();
    private @Nullable ClusterBootstrap bootstrap;
    private boolean adopting;
    private boolean stopped;
    private boolean loggedWaiting;

    public VoterDiscovery(
            ControlLoop loop,
            LocalPeer peer,
            DataFolder folder,
            Voter self,
            KnownVoters known,
            AddressClaims claims,
            Listener listener) {
        this.loop = loop;
        this.peer = peer;
        this.dialer = new PeerDialer(loop, peer);
        this.folder = folder;
        this.self = self;
        this.known = known;
        this.claims = claims;
        this.listener = listener;
    }

    /** Where a voter keeps its bootstrap record and the metadata log. */
    public static Path quorumFolder(DataFolder folder) {
        return folder.quorumPath();
    }

    /** For a voter that has no record: asks the others until all have met, or one has a record to adopt. */
    public void found() {
        Map<Integer, Meeting> answers = new TreeMap<>();
        Set<Integer> asking = new HashSet<>(others());
        for (int nodeId : others()) {
            meet(nodeId, 0, answer -> {
                asking.remove(nodeId);
                answer.ifPresent(meeting -> answers.put(nodeId, meeting));
                consider(answers, asking.isEmpty());
            });
        }
        if (others().isEmpty()) {
            loop.after(AddressClaims.LISTEN_MILLIS, () -> consider(answers, true));
        }
    }

    /** For a voter that has read its record from disk. */
    public void resume(ClusterBootstrap stored) {
        // The others must not be told that this voter is empty, not even for the moment that the write takes.
        bootstrap = stored.with(self);
        adopt(bootstrap);
    }

    /** For a voter that the controller has told to start afresh. */
    public void replace(ClusterBootstrap theirs) {
        loop.onDisk(() -> DurableFiles.deleteTree(quorumFolder(folder)), () -> adopt(theirs.keptBy(self, true)));
    }

    /** Once {@link Listener#founded} has been called. */
    public ClusterBootstrap bootstrap() {
        return requireNonNull(bootstrap);
    }

    public void stop() {
        stopped = true;
    }

    /** Tells the other voters that Ratis is up here, and where. */
    public void greetOthers() {
        others().stream().filter(greeting::add).forEach(nodeId -> greet(nodeId, 0));
    }

    /** Once Ratis is up: forgets the voters that the metadata no longer names, and greets the new ones. */
    public void votersChanged(Set<Integer> voters) {
        for (Voter voter : bootstrap().founders()) {
            if (!voters.contains(voter.nodeId())) {
                ClusterBootstrap updated = bootstrap().without(voter.nodeId());
                bootstrap = updated;
                loop.onDisk(() -> write(updated), () -> {});
                listener.voterLeft(voter.nodeId());
            }
        }
        others().stream()
                .filter(nodeId -> bootstrap().founder(nodeId).isEmpty() && greeting.add(nodeId))
                .forEach(nodeId -> greet(nodeId, 0));
    }

    /** Answers another voter's meeting. */
    public Meeting answer(Meeting theirs) {
        if (theirs.hasFounding()) {
            learn(ClusterBootstrap.decodeVoter(theirs.getVoter()));
        }
        return meeting();
    }

    private void consider(Map<Integer, Meeting> answers, boolean roundOver) {
        if (adopting || stopped) {
            return;
        }
        Optional<ClusterBootstrap> agreed = BootstrapRules.decide(self, known.listed(), answers);
        if (agreed.isPresent() && !agreed.get().includes(self)) {
            adopting = true;
            listener.foundedWithoutThisDisk();
        } else if (agreed.isPresent()) {
            if (answers.values().stream().noneMatch(Meeting::hasFounding)) {
                claims.checkFounding(IdText.of(agreed.get().clusterId()));
            }
            LOG.info(
                    "Node {} is a founder of cluster {}",
                    self.nodeId(),
                    IdText.of(agreed.get().clusterId()));
            adopt(agreed.get().keptBy(self, false));
        } else if (roundOver) {
            logWaiting(answers.keySet());
            loop.after(FOUNDING_ROUND_MILLIS, this::found);
        }
    }

    private void adopt(ClusterBootstrap agreed) {
        adopting = true;
        loop.onDisk(
                () -> {
                    write(agreed);
                    folder.joinCluster(IdText.of(agreed.clusterId()));
                },
                () -> {
                    if (bootstrap == null) {
                        bootstrap = agreed;
                    }
                    if (!stopped) {
                        listener.founded();
                    }
                });
    }

    private void write(ClusterBootstrap record) throws IOException {
        folder.makeRoom();
        record.write(quorumFolder(folder));
    }

    private void greet(int nodeId, int round) {
        meet(
                nodeId,
                round,
                answer -> answer.filter(Meeting::hasFounding)
                        .map(meeting -> ClusterBootstrap.decodeVoter(meeting.getVoter()))
                        .ifPresentOrElse(
                                voter -> {
                                    greeting.remove(nodeId);
                                    if (!requireNonNull(bootstrap).founders().contains(voter)) {
                                        learn(voter);
                                    }
                                },
                                () -> loop.after(GREET_AGAIN_MILLIS, () -> {
                                    if (isVoter(nodeId)) {
                                        greet(nodeId, round + 1);
                                    } else {
                                        greeting.remove(nodeId);
                                    }
                                })));
    }

    private boolean isVoter(int nodeId) {
        return known.ids().contains(nodeId) || bootstrap().founder(nodeId).isPresent();
    }

    private void learn(Voter voter) {
        if (bootstrap == null || stopped || voter.nodeId() == self.nodeId() || !isVoter(voter.nodeId())) {
            return;
        }
        ClusterBootstrap updated = bootstrap.with(voter);
        if (!updated.equals(bootstrap)) {
            bootstrap = updated;
            loop.onDisk(
                    () -> write(updated),
                    () -> LOG.info(
                            "Voter {} is new, or has a new disk or address, and its Ratis listener is at {}",
                            voter.nodeId(),
                            UserText.quote(voter.raftEndpoint().toString())));
        }
        listener.voterStarted(voter);
    }

    private void meet(int nodeId, int round, Consumer<Optional<Meeting>> then) {
        if (stopped) {
            return;
        }
        Endpoint endpoint = known.addresses(round).get(nodeId);
        if (endpoint == null) {
            then.accept(Optional.empty());
            return;
        }
        loop.when(
                dialer.ask(
                                endpoint,
                                peer.identity()
                                        .helloTo(nodeId)
                                        .setMeeting(meeting())
                                        .build())
                        .thenApply(VoterDiscovery::unlessTooOldToFound),
                welcome -> {
                    if (welcome.hasController() && !welcome.hasMeeting() && !adopting && !stopped) {
                        // The listed node is no longer a voter, but is part of a running cluster.
                        adopting = true;
                        listener.foundedWithoutThisDisk();
                    } else if (!welcome.hasMeeting() && bootstrap == null && alreadyLogged.add(nodeId)) {
                        LOG.warn(
                                "Cannot found the cluster with voter {} at {}: {}",
                                nodeId,
                                endpoint,
                                Dialer.explain(welcome));
                    }
                    then.accept(welcome.hasMeeting() ? Optional.of(welcome.getMeeting()) : Optional.empty());
                },
                unreachable -> then.accept(Optional.empty()));
    }

    private static Welcome unlessTooOldToFound(Welcome welcome) {
        boolean isTooOld = welcome.hasMeeting()
                && !welcome.getMeeting().hasFounding()
                && !Releases.canFoundWith(welcome.getProcess());
        return isTooOld
                ? welcome.toBuilder()
                        .clearMeeting()
                        .setRejection(Rejection.REJECTION_NO_COMMON_VERSION)
                        .build()
                : welcome;
    }

    private Meeting meeting() {
        Meeting.Builder meeting = Meeting.newBuilder()
                .setVoter(ClusterBootstrap.encodeVoter(self))
                .addAllListedVoters(known.listed());
        if (bootstrap != null) {
            meeting.setFounding(bootstrap.encode());
        }
        return meeting.build();
    }

    private void logWaiting(Set<Integer> met) {
        if (!loggedWaiting) {
            loggedWaiting = true;
            LOG.info(
                    "Waiting for {} to found the cluster, which takes every listed voter",
                    others().stream()
                            .filter(nodeId -> !met.contains(nodeId))
                            .map(nodeId -> "node " + nodeId + " at "
                                    + known.addresses(0).get(nodeId))
                            .collect(Collectors.joining(" and ")));
        }
    }

    private List<Integer> others() {
        return known.ids().stream().filter(nodeId -> nodeId != self.nodeId()).toList();
    }
}
