package io.tideline.broker.control.session;

import io.tideline.broker.peer.ControlScheduler;
import io.tideline.broker.peer.Dialer;
import io.tideline.broker.peer.Hello;
import io.tideline.broker.peer.Meeting;
import io.tideline.broker.peer.PeerIdentity;
import io.tideline.broker.peer.Releases;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.VoterSet;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.upgrade.KnownReleases;
import io.tideline.metadata.upgrade.UpgradeStatus;
import io.tideline.protocol.version.ClusterVersion;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Finds out which release each node runs, by one handshake with each of its processes. A controller of the older release
 * could not tell. Once the upgrade is over the metadata has the releases, and this does nothing. Belongs to the control
 * loop.
 */
final class PeerReleases {
    private static final long REDIAL_MILLIS = 1000;

    private final ControlScheduler loop;
    private final PeerIdentity self;
    private final Dialer dialer;
    private final Set<Integer> listedVoters;
    private final Supplier<Optional<ClusterImage>> images;
    private final KnownReleases known = new KnownReleases();
    private final Set<Integer> dialling = new HashSet<>();

    PeerReleases(SessionContext context, Set<Integer> listedVoters, Supplier<Optional<ClusterImage>> images) {
        this.loop = context.loop();
        this.self = context.self();
        this.dialer = context.dialer();
        this.images = images;
        this.listedVoters = listedVoters;
    }

    /** For any thread. */
    UpgradeStatus statusOf(ClusterImage image) {
        return known.statusOf(
                image,
                image.voters().<Set<Integer>>map(VoterSet::involved).orElse(listedVoters),
                loop.monotonicMillis());
    }

    /** To be called when the image's nodes have changed. */
    void review() {
        ClusterImage image = images.get().orElseThrow();
        known.retainThoseOf(image);
        known.add(self.incarnation(), self.running(), loop.monotonicMillis());
        for (NodeInfo node : image.nodes()) {
            boolean isUnknown = !known.contains(node.incarnation())
                    && (node.release() == null || image.clusterVersion() != ClusterVersion.NEWEST);
            if (!node.fenced() && isUnknown && dialling.add(node.id())) {
                dial(node);
            }
        }
    }

    /** An empty {@link Meeting} changes nothing at a node of any release, and even its rejection says who answered. */
    private void dial(NodeInfo node) {
        Hello hello =
                self.helloTo(node.id()).setMeeting(Meeting.getDefaultInstance()).build();
        loop.when(
                dialer.ask(node.peerEndpoint(), hello),
                welcome -> {
                    known.add(
                            Ids.decode(welcome.getIncarnation()),
                            Releases.of(welcome.getProcess()),
                            loop.monotonicMillis());
                    reviewAgain(node, known.contains(node.incarnation()) ? 0 : REDIAL_MILLIS);
                },
                unreachable -> reviewAgain(node, REDIAL_MILLIS));
    }

    private void reviewAgain(NodeInfo dialled, long delayMillis) {
        loop.after(delayMillis, () -> {
            dialling.remove(dialled.id());
            review();
        });
    }
}
