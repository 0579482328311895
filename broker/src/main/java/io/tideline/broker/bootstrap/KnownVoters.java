package io.tideline.broker.bootstrap;

import io.tideline.broker.folder.DataFolder;
import io.tideline.broker.peer.ControlLoop;
import io.tideline.broker.peer.KnownVotersRecord;
import io.tideline.durable.CheckedFile;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.VoterSet;
import io.tideline.metadata.records.StoredEndpoints;
import io.tideline.protocol.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The voters as a node knows them: those in its settings until the metadata names any, and from then on those, which it
 * remembers in its data folder. Belongs to the control loop once that has started.
 */
public final class KnownVoters {
    private static final Logger LOG = LoggerFactory.getLogger(KnownVoters.class);
    private static final String FILE_NAME = "voters";

    private final DataFolder folder;
    private final SortedMap<Integer, Endpoint> listed;
    private SortedMap<Integer, Endpoint> recorded;

    private KnownVoters(DataFolder folder, Map<Integer, Endpoint> listed, SortedMap<Integer, Endpoint> recorded) {
        this.folder = folder;
        this.listed = new TreeMap<>(listed);
        this.recorded = recorded;
    }

    /** Blocks. {@code listed} has the peer addresses in {@code controller.quorum.voters}. */
    public static KnownVoters read(DataFolder folder, Map<Integer, Endpoint> listed) {
        SortedMap<Integer, Endpoint> recorded = new TreeMap<>();
        Path file = folder.path().resolve(FILE_NAME);
        try {
            if (Files.exists(file)) {
                CheckedFile.read(file, KnownVotersRecord::parseDelimitedFrom)
                        .getPeerAddressesMap()
                        .forEach((nodeId, address) -> recorded.put(nodeId, StoredEndpoints.decode(address)));
            }
        } catch (IOException damaged) {
            LOG.warn("Going by 'controller.quorum.voters' until a controller is found: {}", damaged.getMessage());
        }
        if (!recorded.isEmpty() && !recorded.keySet().equals(listed.keySet())) {
            LOG.warn(
                    "The voters are nodes {}, though 'controller.quorum.voters' lists {}. Bring it up to date before this node is ever started on an empty data folder",
                    recorded.keySet(),
                    listed.keySet());
        }
        return new KnownVoters(folder, listed, recorded);
    }

    /** The voters, with any that is joining or leaving. */
    public SortedSet<Integer> ids() {
        return new TreeSet<>(recorded.isEmpty() ? listed.keySet() : recorded.keySet());
    }

    /**
     * The voters and the listed nodes, any of which may know the controller. Where the settings and the metadata disagree
     * on an address either may be the newer, so they take turns from one round to the next.
     */
    public Map<Integer, Endpoint> addresses(int round) {
        Map<Integer, Endpoint> all = new TreeMap<>(round % 2 == 0 ? recorded : listed);
        all.putAll(round % 2 == 0 ? listed : recorded);
        return all;
    }

    /** Takes the voters from an image. They are on disk before any later disk task runs. */
    public void follow(ClusterImage image, ControlLoop loop) {
        SortedMap<Integer, Endpoint> next = new TreeMap<>();
        Map<Integer, Endpoint> before = addresses(1);
        for (int nodeId : image.voters().map(VoterSet::involved).orElseGet(TreeSet::new)) {
            // A founder may never have registered.
            image.node(nodeId)
                    .map(NodeInfo::peerEndpoint)
                    .or(() -> Optional.ofNullable(before.get(nodeId)))
                    .ifPresent(address -> next.put(nodeId, address));
        }
        if (next.isEmpty() || next.equals(recorded)) {
            return;
        }
        recorded = next;
        KnownVotersRecord.Builder record = KnownVotersRecord.newBuilder();
        next.forEach((nodeId, address) -> record.putPeerAddresses(nodeId, StoredEndpoints.encode(address)));
        loop.onDisk(
                () -> {
                    folder.makeRoom();
                    CheckedFile.write(folder.path().resolve(FILE_NAME), record.build()::writeDelimitedTo);
                },
                () -> {});
    }

    public SortedSet<Integer> listed() {
        return new TreeSet<>(listed.keySet());
    }
}
