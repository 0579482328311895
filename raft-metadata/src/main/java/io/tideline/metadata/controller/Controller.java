package io.tideline.metadata.controller;

import io.tideline.metadata.clock.ClockConsensus;
import io.tideline.metadata.clock.ClockReport;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.VoterSet;
import io.tideline.metadata.liveness.StallClock;
import io.tideline.metadata.records.FenceCause;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.ThreadOwner;
import io.tideline.protocol.message.AlterClientQuotasRequest;
import io.tideline.protocol.message.AlterClientQuotasResponse;
import io.tideline.protocol.message.AlterConfigsRequest;
import io.tideline.protocol.message.AlterConfigsResponse;
import io.tideline.protocol.message.AlterNodeRequest;
import io.tideline.protocol.message.AlterNodeResponse;
import io.tideline.protocol.message.AlterPartitionReassignmentsRequest;
import io.tideline.protocol.message.AlterPartitionReassignmentsResponse;
import io.tideline.protocol.message.AlterUpgradeRequest;
import io.tideline.protocol.message.AlterUpgradeResponse;
import io.tideline.protocol.message.AlterUserScramCredentialsRequest;
import io.tideline.protocol.message.AlterUserScramCredentialsResponse;
import io.tideline.protocol.message.CreateAclsRequest;
import io.tideline.protocol.message.CreateAclsResponse;
import io.tideline.protocol.message.DeleteAclsRequest;
import io.tideline.protocol.message.DeleteAclsResponse;
import io.tideline.protocol.message.ElectLeadersRequest;
import io.tideline.protocol.message.ElectLeadersResponse;
import io.tideline.protocol.message.IncrementalAlterConfigsRequest;
import io.tideline.protocol.message.IncrementalAlterConfigsResponse;
import io.tideline.protocol.replica.IsrProposal;
import io.tideline.protocol.replica.ReplicaReport;
import io.tideline.protocol.version.Feature;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * The controller's state for one Raft term, from winning the election to losing the leadership. It belongs to one
 * thread, on which its futures also complete.
 *
 * <p>Every reply, a refusal included, waits for an entry to commit, so a controller that has been deposed without
 * knowing it never answers. A future is cancelled if the controller resigns or is too busy; the caller may then send
 * the same request again, here or to the next controller.
 */
public final class Controller {
    /** How often {@link #tick} is due. */
    public static final long TICK_MILLIS = 250;

    /** Well below the quorum's limit on an entry, which leaves room for the largest single topic. */
    private static final int ENTRY_BYTES = 512 * 1024;

    private static final int MAX_QUEUED_REQUESTS = 4096;

    /** How long an unclean election waits to hear from every live replica. They report once a tick. */
    private static final int ELECTION_TICKS = 8;

    private final ThreadOwner thread = new ThreadOwner("the controller");
    private final MetadataLog log;
    private final VoterSet founders;
    private final RandomGenerator random;
    private final CommitQueue queue;
    private final Deque<HeldCreation> held = new ArrayDeque<>();
    private final Deque<AwaitedChange> awaited = new ArrayDeque<>();
    private final ReplicaElections reports = new ReplicaElections();
    private final Deque<Election> postponed = new ArrayDeque<>();
    private final PeriodicTasks periodicTasks;
    private final Upgrades upgrades;
    private final ClockConsensus clocks = new ClockConsensus();
    private boolean waitingForVoters = true;
    private boolean periodicTasksAreQueued;

    Controller(
            MetadataLog log,
            Set<Integer> founders,
            ControllerSettings settings,
            Duration finalizeDelay,
            RandomGenerator random,
            int entryBytes) {
        this.upgrades = new Upgrades(finalizeDelay, random);
        this.periodicTasks = new PeriodicTasks(settings);
        this.log = log;
        this.founders = VoterSet.of(founders, 0);
        this.random = random;
        this.queue = new CommitQueue(log, random.nextLong(1, Long.MAX_VALUE), entryBytes);
        queue.advance();
    }

    /**
     * Takes over, and first finishes whatever the last controller left half done.
     *
     * @param founders the voters, for as long as the image names none
     * @param settings as this node's own file has them
     * @param finalizeDelay how long every node must have run a new release before the upgrade is finalized
     * @param random the source of topic ids, and of the cluster's secret
     */
    public static Controller start(
            MetadataLog log,
            Set<Integer> founders,
            ControllerSettings settings,
            Duration finalizeDelay,
            RandomGenerator random) {
        return new Controller(log, founders, settings, finalizeDelay, random, ENTRY_BYTES);
    }

    /** Whether a node is new to a cluster whose only voter is the one that this controller runs on. */
    public boolean joinsSoleVoter(int nodeId) {
        thread.check();
        return NodeRegistrations.joinsSoleVoter(log.image(), Set.copyOf(voters().settled()), nodeId);
    }

    /** {@code secondClusterRemedy} is what the operator must do first, if the node {@link #joinsSoleVoter}. */
    public CompletableFuture<RegistrationResult> register(
            Registration registration, Optional<String> secondClusterRemedy) {
        thread.check();
        reports.dropStaleCandidates(log.image());
        // A live node does not ask twice, so its release must not depend on there being room in the queue.
        upgrades.registered(log.image(), registration);
        CompletableFuture<RegistrationResult> reply = ask(image -> NodeRegistrations.register(
                image, Set.copyOf(votersIn(image).settled()), registration, secondClusterRemedy, upgrades));
        reply.thenRun(() -> upgrades.registered(log.image(), registration));
        reply.thenRun(this::releaseHeldCreations);
        return reply;
    }

    /** Never dropped for lack of room, as it is asked for once and at most once per node epoch. */
    public void fence(int nodeId, long nodeEpoch, FenceCause cause) {
        thread.check();
        queue.tell(image -> NodeRegistrations.fence(image, nodeId, nodeEpoch, cause));
    }

    /** Runs the periodic tasks, and the elections that were waiting for replicas' reports. */
    public void tick() {
        thread.check();
        periodicTasks.advanceTime(TICK_MILLIS);
        upgrades.advanceTime(TICK_MILLIS);
        for (int due = postponed.size(); due > 0; due--) {
            elect(postponed.remove());
        }
        if (!periodicTasksAreQueued) {
            periodicTasksAreQueued = true;
            queue.tell(image -> {
                periodicTasksAreQueued = false;
                DecisionBuilder draft = new DecisionBuilder(image);
                periodicTasks.decide(draft);
                upgrades.finalizeIfDue(draft, votersIn(image).involved());
                return draft.records();
            });
        }
    }

    /** Best effort: a process that is about to stop repeats this until its leaderships have been handed over. */
    public void beginControlledShutdown(int nodeId, UUID incarnation) {
        thread.check();
        if (hasRoom()) {
            queue.tell(image -> {
                DecisionBuilder draft = new DecisionBuilder(image);
                if (NodeRegistrations.beginControlledShutdown(draft, nodeId, incarnation)) {
                    periodicTasks.decide(draft);
                }
                return draft.records();
            });
        }
    }

    /**
     * Takes the clock report of a process's heartbeat, and returns the cluster's time if there is one. Only a
     * registered process's clock counts. {@code nowMillis} is by the monotonic clock.
     */
    public OptionalLong compareClock(int nodeId, UUID incarnation, Optional<ClockReport> report, long nowMillis) {
        thread.check();
        ClusterImage image = log.image();
        if (!image.clusterVersion().has(Feature.CLUSTER_TIME)) {
            return OptionalLong.empty();
        }
        NodeInfo node = image.node(nodeId)
                .filter(known -> !known.fenced() && known.incarnation().equals(incarnation))
                .orElse(null);
        if (node != null && report.isPresent()) {
            clocks.heard(nodeId, report.get(), nowMillis);
        }
        OptionalLong reading =
                clocks.read(Math.max(image.nodes().size(), voters().involved().size()), nowMillis);
        if (node != null && hasRoom()) {
            boolean isOff = clocks.isOff(nodeId, reading, node.state().clockIsOff(), nowMillis);
            if (isOff != node.state().clockIsOff()) {
                queue.tell(latest -> NodeRegistrations.markClock(latest, nodeId, node.epoch(), isOff));
            }
        }
        return reading;
    }

    public void markSteady(int nodeId, long nodeEpoch, boolean forgiven) {
        thread.check();
        queue.tell(image -> NodeRegistrations.steady(image, nodeId, nodeEpoch, forgiven));
    }

    /** Best effort: a replica reports again until it sees the effect. */
    public void report(int nodeId, long nodeEpoch, List<ReplicaReport> received) {
        thread.check();
        if (received.stream().anyMatch(report -> report.kind() == ReplicaReport.Kind.CANNOT_LEAD)) {
            periodicTasks.couldNotLead(nodeId);
        }
        if (hasRoom()) {
            queue.tell(image -> reports.decide(image, nodeId, nodeEpoch, received));
        }
    }

    /** Completes once an entry has committed, which proves that this was still the controller after the call. */
    public CompletableFuture<Boolean> confirm() {
        return ask(image -> new Decision<>(List.of(), true));
    }

    /** {@link StallClock#IDLE}, or a number that changes with every entry that commits. */
    public long commitProgress() {
        return queue.progress();
    }

    /** Best effort: a leader proposes again until the partition's version moves. */
    public void proposeIsr(int leader, long leaderNodeEpoch, List<IsrProposal> proposals) {
        thread.check();
        if (hasRoom()) {
            queue.tell(image -> IsrChanges.decide(image, leader, leaderNodeEpoch, proposals));
        }
    }

    /**
     * In a cluster that has just been founded, this waits until every voter has registered or {@link
     * #stopWaitingForVoters} is called. Otherwise the first topic's leaders would all be on the quickest nodes.
     */
    public CompletableFuture<List<TopicOutcome>> createTopics(CreateRequest request) {
        thread.check();
        CompletableFuture<List<TopicOutcome>> reply = new CompletableFuture<>();
        if (hasRoom()) {
            held.add(new HeldCreation(request, reply));
            releaseHeldCreations();
        } else {
            reply.cancel(false);
        }
        return reply;
    }

    public CompletableFuture<List<TopicOutcome>> createPartitions(PartitionCreationRequest request) {
        return ask(image -> TopicGrowth.decide(image, votersIn(image).involved(), request));
    }

    public CompletableFuture<List<TopicOutcome>> deleteTopics(DeleteRequest request) {
        return ask(image -> TopicDeletion.decide(image, request));
    }

    public CompletableFuture<ElectLeadersResponse> electLeaders(ElectLeadersRequest request) {
        thread.check();
        CompletableFuture<ElectLeadersResponse> reply = new CompletableFuture<>();
        if (hasRoom()) {
            elect(new Election(request, reply, ELECTION_TICKS));
        } else {
            reply.cancel(false);
        }
        return reply;
    }

    public CompletableFuture<AlterPartitionReassignmentsResponse> alterPartitionReassignments(
            AlterPartitionReassignmentsRequest request) {
        return ask(image -> ReassignmentCall.decide(image, votersIn(image).involved(), request));
    }

    public CompletableFuture<AlterConfigsResponse> alterConfigs(AlterConfigsRequest request) {
        return ask(image -> ConfigCall.decide(image, gateAt(image), request));
    }

    public CompletableFuture<IncrementalAlterConfigsResponse> incrementalAlterConfigs(
            IncrementalAlterConfigsRequest request) {
        return ask(image -> ConfigCall.decide(image, gateAt(image), request));
    }

    public CompletableFuture<CreateAclsResponse> createAcls(CreateAclsRequest request) {
        return ask(image -> AclCall.decide(image, request));
    }

    public CompletableFuture<DeleteAclsResponse> deleteAcls(DeleteAclsRequest request) {
        return ask(image -> AclCall.decide(image, request));
    }

    public CompletableFuture<AlterUserScramCredentialsResponse> alterUserScramCredentials(
            AlterUserScramCredentialsRequest request) {
        return ask(image -> CredentialCall.decide(image, request));
    }

    public CompletableFuture<AlterClientQuotasResponse> alterClientQuotas(AlterClientQuotasRequest request) {
        return ask(image -> QuotaCall.decide(image, gateAt(image), request));
    }

    public CompletableFuture<AlterUpgradeResponse> alterUpgrade(AlterUpgradeRequest request) {
        return ask(image -> upgrades.decide(image, votersIn(image).involved(), request));
    }

    public CompletableFuture<AlterNodeResponse> alterNode(AlterNodeRequest request) {
        return ask(image -> NodeStateCall.decide(image, votersIn(image).involved(), request));
    }

    /** The voters in the committed image. */
    public VoterSet voters() {
        thread.check();
        return votersIn(log.image());
    }

    /**
     * Begins a change of the voters, which is then for the caller to make in the quorum and to report to
     * {@link #votersChanged}. Completes when it has been refused, called off or, with no refusal, made.
     *
     * @param seatless the voters that are up, but are not members of the Raft group
     * @param secondClusterRemedy what the operator must do first, if this node is the only voter, before another is
     *     added
     */
    public CompletableFuture<Optional<Refusal>> changeVoters(
            VoterChange request, Set<Integer> seatless, Optional<String> secondClusterRemedy) {
        return ask(image -> VoterCall.decide(image, votersIn(image), seatless, secondClusterRemedy, request))
                .thenCompose(refusal ->
                        refusal.isPresent() ? CompletableFuture.completedFuture(refusal) : awaitChange(request));
    }

    /** The quorum's members are now as this change wants them. Does nothing if it has been called off meanwhile. */
    public void votersChanged(VoterSet change) {
        ask(image -> {
                    DecisionBuilder draft = new DecisionBuilder(image);
                    if (votersIn(image).equals(change)) {
                        draft.add(MetadataRecord.newBuilder()
                                .setVoters(change.done().encode()));
                    }
                    return draft.reply(true);
                })
                .thenRun(this::releaseAwaitedChanges);
    }

    /** From now on, a voter that has never registered counts as a node that is down. */
    public void stopWaitingForVoters() {
        thread.check();
        waitingForVoters = false;
        releaseHeldCreations();
    }

    public void resign() {
        thread.check();
        queue.close();
        postponed.forEach(election -> election.reply().cancel(false));
        postponed.clear();
        while (!awaited.isEmpty()) {
            awaited.remove().reply().cancel(false);
        }
        stopWaitingForVoters();
    }

    private FeatureGate gateAt(ClusterImage image) {
        return feature -> upgrades.status(image, votersIn(image).involved()).refusalOf(feature);
    }

    private VoterSet votersIn(ClusterImage image) {
        return image.voters().orElse(founders);
    }

    private CompletableFuture<Optional<Refusal>> awaitChange(VoterChange request) {
        if (awaited.size() == MAX_QUEUED_REQUESTS) {
            awaited.remove().reply().cancel(false);
        }
        CompletableFuture<Optional<Refusal>> reply = new CompletableFuture<>();
        awaited.add(new AwaitedChange(request, reply));
        releaseAwaitedChanges();
        return reply;
    }

    private void releaseAwaitedChanges() {
        List<AwaitedChange> over = awaited.stream()
                .filter(one -> !VoterCall.isUnderWay(voters(), one.request()))
                .toList();
        awaited.removeAll(Set.copyOf(over));
        over.forEach(one -> one.reply().complete(VoterCall.outcome(log.image(), voters(), one.request())));
    }

    private void elect(Election election) {
        if (election.ticksLeft() > 0 && ElectionCall.awaitsReports(log.image(), reports, election.request())) {
            postponed.add(new Election(election.request(), election.reply(), election.ticksLeft() - 1));
        } else {
            queue.ask(image -> ElectionCall.decide(image, reports, election.request()), election.reply());
        }
    }

    private void releaseHeldCreations() {
        if (waitingForVoters
                && voters().settled().stream()
                        .anyMatch(voter -> log.image().node(voter).isEmpty())) {
            return;
        }
        while (!held.isEmpty()) {
            HeldCreation next = held.remove();
            queue.ask(
                    image -> TopicCreation.decide(
                            image, gateAt(image), votersIn(image).involved(), next.request(), random),
                    next.reply());
        }
    }

    private <R> CompletableFuture<R> ask(Function<ClusterImage, Decision<R>> decide) {
        thread.check();
        CompletableFuture<R> reply = new CompletableFuture<>();
        if (queue.size() < MAX_QUEUED_REQUESTS) {
            queue.ask(decide, reply);
        } else {
            reply.cancel(false);
        }
        return reply;
    }

    private boolean hasRoom() {
        return queue.size() + held.size() + postponed.size() < MAX_QUEUED_REQUESTS;
    }

    private record Election(
            ElectLeadersRequest request, CompletableFuture<ElectLeadersResponse> reply, int ticksLeft) {}

    private record AwaitedChange(VoterChange request, CompletableFuture<Optional<Refusal>> reply) {}

    private record HeldCreation(CreateRequest request, CompletableFuture<List<TopicOutcome>> reply) {}
}
