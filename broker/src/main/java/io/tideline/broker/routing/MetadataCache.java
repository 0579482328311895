package io.tideline.broker.routing;

import io.tideline.log.replication.NodeClock;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.protocol.version.ClusterVersion;
import java.time.InstantSource;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The cluster as this node serves it: the image that its replicas have applied, the settings that follow from it, and
 * the time. It is changed on the shard's loop, and read on any thread.
 */
public final class MetadataCache {
    private final int nodeId;
    private final Map<String, String> topicDefaultsInFile;
    private final InstantSource clock;
    private final NodeClock clockTrust;
    private final BooleanSupplier hasController;

    private volatile @Nullable ClusterImage image;
    private volatile @Nullable NodeSettings settings;
    private @Nullable ClusterImage newest;
    private Consumer<NodeSettings> onSettings = any -> {};

    public MetadataCache(
            int nodeId,
            Map<String, String> topicDefaultsInFile,
            InstantSource clock,
            NodeClock clockTrust,
            BooleanSupplier hasController) {
        this.nodeId = nodeId;
        this.topicDefaultsInFile = topicDefaultsInFile;
        this.clock = clock;
        this.clockTrust = clockTrust;
        this.hasController = hasController;
    }

    /** Once the node has registered. */
    public ClusterImage image() {
        return Objects.requireNonNull(image);
    }

    /** Once the node has registered. */
    public NodeSettings settings() {
        return Objects.requireNonNull(settings);
    }

    /** Before there is an image it is the oldest, which every node can read. */
    public ClusterVersion clusterVersion() {
        ClusterImage known = image;
        return known == null ? ClusterVersion.OLDEST : known.clusterVersion();
    }

    /** The cluster's time. */
    public long nowMillis() {
        return clock.millis();
    }

    public boolean isSureOfTime() {
        return clockTrust.isTrusted();
    }

    public boolean hasController() {
        return hasController.getAsBoolean();
    }

    /** For the loop alone. Calls the watcher now, and whenever the settings may have changed. */
    public void watchSettings(Consumer<NodeSettings> watcher) {
        onSettings = watcher;
        watcher.accept(settings());
    }

    /**
     * For the loop alone. The image is published only after {@code applyToReplicas}, so that a client is never sent to
     * a leader on this node that does not exist yet.
     */
    public void update(ImageChange change, Runnable applyToReplicas) {
        newest = change.image();
        if (change.whole() || settings == null) {
            NodeSettings before = settings;
            settings = new NodeSettings(nodeId, change.image().settings(), topicDefaultsInFile);
            settings().warnOfOverruled(before);
            onSettings.accept(settings());
        }
        applyToReplicas.run();
        image = change.image();
    }

    /**
     * For the loop alone. During an update it is ahead of {@link #image}, so that requests which the update fails name
     * the new leader.
     */
    ClusterImage newest() {
        return Objects.requireNonNull(newest);
    }
}
