package io.tideline.metadata.quorum;

import com.google.protobuf.InvalidProtocolBufferException;
import io.tideline.durable.DurableFiles;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.records.MetadataFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;

/** Applies committed entries to the image. The image belongs to Ratis's apply thread once the server has started. */
final class ImageStateMachine extends BaseStateMachine {
    static final Message APPLIED = Message.valueOf("applied");
    private static final Message STALE = Message.valueOf("stale");

    /** What the state machine tells the server that runs it. */
    interface Owner {
        void leadershipMayHaveChanged();

        void fail(Throwable cause);
    }

    private final RatisFolder folder;
    private final QuorumEnvironment environment;
    private final SnapshotStore snapshots;
    private final QuorumListener listener;
    private final Owner owner;
    private volatile ClusterImage image;

    ImageStateMachine(
            String clusterId, RatisFolder folder, QuorumEnvironment environment, QuorumListener listener, Owner owner) {
        this.folder = folder;
        this.environment = environment;
        this.snapshots = new SnapshotStore(folder, clusterId);
        this.listener = listener;
        this.owner = owner;
        this.image = ClusterImage.empty(clusterId);
    }

    @Override
    public void initialize(RaftServer server, RaftGroupId group, RaftStorage storage) throws IOException {
        super.initialize(server, group, storage);
        snapshots.init(storage);
        folder.markFormatted();
        getLifeCycle().startAndTransition(this::load, IOException.class);
    }

    @Override
    public StateMachineStorage getStateMachineStorage() {
        return snapshots;
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        LogEntryProto logged = transaction.getLogEntry();
        try {
            MetadataEntry entry = MetadataEntry.parseFrom(
                    logged.getStateMachineLogEntry().getLogData().asReadOnlyByteBuffer());
            Optional<ImageChange> change = image.apply(MetadataFormat.require(entry));
            if (change.isPresent() && entry.getRecordsCount() > 0) {
                image = change.get().image();
                listener.applied(entry, change.get());
            }
            updateLastAppliedTermIndex(logged.getTerm(), logged.getIndex());
            return CompletableFuture.completedFuture(change.isPresent() ? APPLIED : STALE);
        } catch (MetadataFormat.TooNewException tooNew) {
            owner.fail(tooNew);
            throw tooNew;
        } catch (InvalidProtocolBufferException | RuntimeException cause) {
            // Ratis would close the division and tell nobody why.
            IllegalStateException failure =
                    new IllegalStateException("Cannot apply metadata entry " + logged.getIndex(), cause);
            owner.fail(failure);
            throw failure;
        }
    }

    @Override
    public long takeSnapshot() throws IOException {
        TermIndex covers = getLastAppliedTermIndex();
        try {
            snapshots.save(image, covers);
        } catch (IOException cause) {
            // Ratis would try again after every entry, and a sync that has failed once cannot be trusted again.
            owner.fail(cause);
            throw cause;
        }
        return covers.getIndex();
    }

    /** Ratis calls this when a snapshot has arrived whole, just before it moves it into place and drops the log. */
    @Override
    public void pause() {
        try {
            DurableFiles.syncTree(folder.incoming());
        } catch (IOException cause) {
            owner.fail(cause);
            throw new UncheckedIOException(cause);
        }
        if (getLifeCycle().compareAndTransition(LifeCycle.State.RUNNING, LifeCycle.State.PAUSING)) {
            getLifeCycle().transition(LifeCycle.State.PAUSED);
        }
    }

    @Override
    public void reinitialize() throws IOException {
        try {
            folder.syncNames();
            getLifeCycle().startAndTransition(this::load, IOException.class);
        } catch (IOException | MetadataFormat.TooNewException cause) {
            owner.fail(cause);
            throw cause;
        }
    }

    /** Each term opens with a configuration entry, by which time Ratis has renamed a new vote file into place. */
    @Override
    public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto configuration) {
        try {
            folder.checkConfiguration(index);
            folder.syncNames();
        } catch (IOException cause) {
            owner.fail(cause);
            // Nothing more may be applied, or a snapshot could purge the log's entry, which is now the only copy.
            throw new UncheckedIOException(cause);
        }
    }

    /** Ratis calls this before each sync of its log, whose newest file it may just have created. */
    @Override
    public CompletableFuture<Void> flush(long logIndex) {
        environment.beforeSync();
        try {
            folder.syncNames();
        } catch (IOException cause) {
            owner.fail(cause);
            return CompletableFuture.failedFuture(cause);
        }
        return CompletableFuture.completedFuture(null);
    }

    @Override
    public void notifyLeaderReady() {
        owner.leadershipMayHaveChanged();
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        owner.leadershipMayHaveChanged();
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        owner.fail(cause);
    }

    /** The index of the last entry that the newest snapshot covers, or -1. */
    long snapshotIndex() {
        SnapshotInfo latest = snapshots.getLatestSnapshot();
        return latest == null ? -1 : latest.getIndex();
    }

    private void load() throws IOException {
        image = snapshots.load();
        SnapshotInfo latest = snapshots.getLatestSnapshot();
        if (latest != null) {
            setLastAppliedTermIndex(latest.getTermIndex());
        }
        listener.loaded(image);
    }
}
