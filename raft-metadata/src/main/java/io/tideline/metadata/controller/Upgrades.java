package io.tideline.metadata.controller;

import com.google.protobuf.ByteString;
import io.tideline.metadata.access.Access;
import io.tideline.metadata.image.Capacity;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.LiveSettings;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.Release;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.upgrade.KnownReleases;
import io.tideline.metadata.upgrade.UpgradeAction;
import io.tideline.metadata.upgrade.UpgradeStatus;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.message.AlterUpgradeRequest;
import io.tideline.protocol.message.AlterUpgradeResponse;
import io.tideline.protocol.text.UserText;
import io.tideline.protocol.version.ClusterVersion;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;

/**
 * Decides when the cluster version rises. Every node registers with each new controller, and says how long it has run, so
 * a change of controller does not start the wait anew.
 */
final class Upgrades {
    private static final int SECRET_BYTES = 32;

    private final Duration finalizeDelay;
    private final RandomGenerator random;
    private final KnownReleases releases = new KnownReleases();

    /** By node. They are written to the metadata once the cluster version has a field for them. */
    private final Map<Integer, Capacity> capacities = new HashMap<>();

    private long nowMillis;

    Upgrades(Duration finalizeDelay, RandomGenerator random) {
        this.random = random;
        this.finalizeDelay = finalizeDelay;
    }

    /** Why a node cannot be part of a cluster at this version, if so. */
    static Optional<String> mismatchOf(int nodeId, Release release, ClusterVersion version) {
        if (release.supports(version)) {
            return Optional.empty();
        }
        String runs = "Node %d runs Tideline %s, which is too ".formatted(nodeId, release.name());
        return Optional.of(
                release.newestVersion() < version.level()
                        ? runs
                                + "old for a cluster at version %d: start it with Tideline %s or later."
                                        .formatted(version.level(), version.firstRelease())
                        : runs
                                + "new for a cluster at version %d: first upgrade every node to the release after %s, and finalize that."
                                        .formatted(version.level(), version.firstRelease()));
    }

    void advanceTime(long elapsedMillis) {
        nowMillis += elapsedMillis;
    }

    /** Does nothing unless the process is its node's latest in this image. */
    void registered(ClusterImage image, Registration registration) {
        releases.add(registration.incarnation(), registration.running(), nowMillis);
        releases.retainThoseOf(image);
        if (releases.contains(registration.incarnation())) {
            capacities.put(registration.nodeId(), registration.capacity());
        }
    }

    UpgradeStatus status(ClusterImage image, Set<Integer> voters) {
        return releases.statusOf(image, voters, nowMillis);
    }

    /** For a new cluster too, which has no older node to wait for. */
    void enterNewestVersion(DecisionBuilder draft) {
        draft.add(ClusterImage.finalizing(ClusterVersion.NEWEST));
        if (draft.image().access().secret().isEmpty()) {
            byte[] secret = new byte[SECRET_BYTES];
            random.nextBytes(secret);
            draft.add(Access.encodeSecret(ByteString.copyFrom(secret)));
        }
    }

    void finalizeIfDue(DecisionBuilder draft, Set<Integer> voters) {
        if (draft.image().clusterVersion() != ClusterVersion.NEWEST) {
            UpgradeStatus status = status(draft.image(), voters);
            if (status.untilFinalized(finalizeDelay).filter(Duration::isZero).isPresent()) {
                raiseVersion(draft, status);
            }
        }
    }

    Decision<AlterUpgradeResponse> decide(ClusterImage image, Set<Integer> voters, AlterUpgradeRequest request) {
        DecisionBuilder draft = new DecisionBuilder(image);
        Optional<Refusal> refusal = alter(draft, status(image, voters), request.action());
        return draft.reply(new AlterUpgradeResponse(
                refusal.map(Refusal::error).orElse(ErrorCode.NONE).code(),
                refusal.map(Refusal::message).orElse(null)));
    }

    private Optional<Refusal> alter(DecisionBuilder draft, UpgradeStatus status, String name) {
        UpgradeAction action = Stream.of(UpgradeAction.values())
                .filter(one -> one.name().equals(name))
                .findAny()
                .orElse(null);
        if (action == null) {
            return Optional.of(new Refusal(
                    ErrorCode.INVALID_REQUEST,
                    "An upgrade has no action %s. Choose from %s."
                            .formatted(UserText.quote(name), List.of(UpgradeAction.values()))));
        }
        if (action == UpgradeAction.FINALIZE) {
            Optional<Refusal> refusal = status.refusalToFinalize();
            if (refusal.isEmpty() && status.isPending()) {
                raiseVersion(draft, status);
            }
            return refusal;
        }
        if (status.held() != (action == UpgradeAction.HOLD)) {
            draft.add(MetadataRecord.newBuilder().setSettings(LiveSettings.encodeUpgradeHold(!status.held())));
        }
        return Optional.empty();
    }

    private void raiseVersion(DecisionBuilder draft, UpgradeStatus status) {
        enterNewestVersion(draft);
        for (UpgradeStatus.Node known : status.nodes()) {
            NodeInfo node = draft.image().node(known.id()).orElseThrow();
            if (node.release() == null) {
                draft.add(MetadataRecord.newBuilder()
                        .setNode(node.running(
                                        Objects.requireNonNull(known.release()),
                                        capacities.getOrDefault(node.id(), Capacity.UNKNOWN))
                                .encode()));
            }
        }
    }
}
