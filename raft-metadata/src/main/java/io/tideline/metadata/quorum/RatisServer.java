package io.tideline.metadata.quorum;

import static java.util.Objects.requireNonNull;

import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.records.MetadataFormat;
import io.tideline.protocol.IdText;
import java.io.IOException;
import java.net.ConnectException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.proto.RaftProtos.RaftGroupIdProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One run of a Ratis server, with the voters' addresses fixed. Safe for any thread. */
final class RatisServer implements ImageStateMachine.Owner {
    private static final Logger LOG = LoggerFactory.getLogger(RatisServer.class);
    private static final long NOT_LEADING = -1;

    static {
        // Ratis exits the JVM when it cannot bind. The switch that stops it also installs an uncaught-exception
        // handler.
        Thread.UncaughtExceptionHandler applications = Thread.getDefaultUncaughtExceptionHandler();
        ExitUtils.disableSystemExit();
        Thread.setDefaultUncaughtExceptionHandler(applications);
        VoterNameResolvers.register();
    }

    private final QuorumConfig config;
    private final QuorumListener listener;
    private final RatisFolder folder;
    private final RaftGroupId groupId;
    private final ClientId clientId = ClientId.randomId();
    private final AtomicLong callIds = new AtomicLong();
    private final AtomicBoolean stopped = new AtomicBoolean();
    private volatile @Nullable RaftPort port;
    private volatile @Nullable RaftServer server;
    private volatile RaftServer.@Nullable Division division;

    private volatile @Nullable LeaderRequests leaderRequests;
    private volatile boolean hasRun;

    /** Guarded by this. */
    private long leadingTerm = NOT_LEADING;

    RatisServer(QuorumConfig config, QuorumListener listener) {
        this.config = config;
        this.listener = listener;
        this.folder = new RatisFolder(config.folder(), config.groupId());
        this.groupId = RaftGroupId.valueOf(config.groupId());
    }

    /** Blocks until the log is loaded and the port is bound. Whether or not it throws, {@link #close} must follow. */
    void start(LogLimits limits) {

        ImageStateMachine stateMachine =
                new ImageStateMachine(IdText.of(config.clusterId()), folder, config.environment(), listener, this);
        try {
            folder.recover();
            List<RaftPeer> peers = config.voters().stream()
                    .map(voter -> voter.peer(config.environment()))
                    .toList();
            RaftPort opened = new RaftPort();
            port = opened;
            RaftServer built = RaftServer.newBuilder()
                    .setServerId(config.self().peerId())
                    // Ratis dials the first address that it is given for a peer, so these win over those in its log.
                    .setGroup(RaftGroup.valueOf(groupId, config.founder() ? peers : List.of()))
                    .setOption(RaftStorage.StartupOption.RECOVER)
                    .setProperties(RatisSettings.of(config, folder, limits))
                    .setParameters(RatisSettings.parametersOf(config, opened))
                    .setStateMachine(stateMachine)
                    .build();
            server = built;
            RaftServer.Division ours = built.getDivision(groupId);
            division = ours;
            leaderRequests = new LeaderRequests(ours);
            built.getServerRpc().addRaftPeers(peers);
            built.start();
            hasRun = true;
            if (ours.getRaftLog().getStartIndex() > stateMachine.snapshotIndex() + 1) {
                throw new IOException("the snapshot that its first entry follows is missing");
            }
        } catch (ExitUtils.ExitException cause) {
            throw QuorumException.cannotListen(config.listener(), cause);
        } catch (IOException | CompletionException cause) {
            if (rootOf(cause) instanceof MetadataFormat.TooNewException tooNew) {
                throw tooNew;
            }
            throw QuorumException.unreadable(config.folder(), rootOf(cause));
        }
    }

    /** Completes with whether the entry was applied, or fails if that is not known. May wait for Ratis's lock. */
    CompletableFuture<Boolean> append(MetadataEntry entry) {
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(clientId)
                .setCallId(callIds.incrementAndGet())
                .setServerId(config.self().peerId())
                .setGroupId(groupId)
                .setType(RaftClientRequest.writeRequestType())
                .setMessage(Message.valueOf(UnsafeByteOperations.unsafeWrap(entry.toByteArray())))
                .build();
        try {
            return requireNonNull(server)
                    .submitClientRequestAsync(request)
                    .thenCompose(reply -> reply.isSuccess()
                            ? CompletableFuture.completedFuture(
                                    reply.getMessage().getContent().equals(ImageStateMachine.APPLIED.getContent()))
                            : CompletableFuture.failedFuture(reply.getException()));
        } catch (IOException cause) {
            return CompletableFuture.failedFuture(cause);
        }
    }

    LeaderRequests asLeader() {
        return requireNonNull(leaderRequests);
    }

    /** Gives Ratis a new voter's address before the log does. */
    void introduce(Voter voter) {
        division().getRaftServer().getServerRpc().addRaftPeers(List.of(voter.peer(config.environment())));
    }

    /** Whether the log has given Ratis another address for this voter. */
    boolean knowsElsewhere(Voter voter) {
        RaftPeer logged = division().getRaftConf().getPeer(voter.peerId());
        return logged != null && !logged.getAddress().equals(voter.peer().getAddress());
    }

    /** See {@link JointStart}. */
    void enableVoting() {
        JointStart.enableVoting(division());
    }

    RaftRole raftRole() {
        DivisionInfo info = division().getInfo();
        RaftRole.Role role = info.isLeader()
                ? RaftRole.Role.LEADER
                : info.isCandidate()
                        ? RaftRole.Role.CANDIDATE
                        : info.isFollower() ? RaftRole.Role.FOLLOWER : RaftRole.Role.NONE;
        return new RaftRole(role, info.getCurrentTerm());
    }

    boolean hasLeader() {
        return division().getInfo().getLeaderId() != null;
    }

    /** Fails the voter if Ratis has closed the division, which it does to one that is no longer a member. */
    void checkAlive() {
        if (!division().getInfo().isAlive()) {
            fail(QuorumException.dismissed());
        } else if (folder.hasLostVotes()) {
            fail(new IOException("its term and vote could not be written"));
        }
        leadershipMayHaveChanged();
    }

    /**
     * Makes the next request to a voter use a new connection. Left alone, gRPC backs off for up to two minutes from a
     * peer that was down, and fails vote requests meanwhile. A leader's appenders reset the back-off, so it has a need
     * only if the voter goes by a name: that may have moved, and left the connection waiting on a silent address.
     * May block for seconds.
     */
    void redial(Voter voter) {
        if (!stopped.get() && (voter.goesByName() || !division().getInfo().isLeader())) {
            division()
                    .getRaftServer()
                    .getServerRpc()
                    .handleException(voter.peerId(), new ConnectException("Redial"), true);
        }
    }

    /**
     * Stands for election now if the given voter is still taken for the leader, by the request with which a leader hands
     * over. Raft is safe whenever an election starts, so this saves the timeout and risks only a needless term.
     */
    void campaignToReplace(Voter leader) {
        RaftServer.Division ours = division();
        TermIndex lastEntry = ours.getRaftLog().getLastEntryTermIndex();
        if (lastEntry == null || !leader.peerId().equals(ours.getInfo().getLeaderId())) {
            return;
        }
        try {
            ours.getRaftServer()
                    .startLeaderElection(StartLeaderElectionRequestProto.newBuilder()
                            .setServerRequest(RaftRpcRequestProto.newBuilder()
                                    .setRequestorId(leader.peerId().toByteString())
                                    .setReplyId(ours.getId().toByteString())
                                    .setRaftGroupId(
                                            RaftGroupIdProto.newBuilder().setId(groupId.toByteString())))
                            .setLeaderLastEntry(lastEntry.toProto())
                            .build());
        } catch (IOException cause) {
            LOG.debug("Cannot stand for election early, so the election timeout applies", cause);
        }
    }

    /**
     * Ratis's callbacks for winning and losing come on different threads and can cross, so each only makes this read
     * the present state.
     */
    @Override
    public synchronized void leadershipMayHaveChanged() {
        DivisionInfo info = division().getInfo();
        reportLeading(!stopped.get() && info.isLeaderReady() ? info.getCurrentTerm() : NOT_LEADING);
    }

    @Override
    public void fail(Throwable cause) {
        if (stopped.compareAndSet(false, true)) {
            reportLeading(NOT_LEADING);
            listener.failed(
                    cause instanceof IOException ? QuorumException.unreadable(config.folder(), rootOf(cause)) : cause);
        }
    }

    void close() throws IOException {
        stopped.set(true);
        reportLeading(NOT_LEADING);
        RaftServer running = server;
        RaftPort opened = port;
        try (opened) {
            if (running != null) {
                running.close();
            }
        }
        // Only a server that has run knows its term. Any other would write a lower one.
        if (hasRun && folder.hasLostVotes()) {
            folder.restoreVotes(
                    division().getInfo().getCurrentTerm(), config.self().peerId());
        }
    }

    private synchronized void reportLeading(long term) {
        if (term != leadingTerm) {
            if (leadingTerm != NOT_LEADING) {
                listener.notLeading();
            }
            leadingTerm = term;
            if (term != NOT_LEADING) {
                listener.leading(term);
            }
        }
    }

    private RaftServer.Division division() {
        return requireNonNull(division);
    }

    private static Throwable rootOf(Throwable failure) {
        return failure.getCause() == null ? failure : rootOf(failure.getCause());
    }
}
