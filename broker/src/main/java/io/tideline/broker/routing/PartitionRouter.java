package io.tideline.broker.routing;

import io.tideline.log.replication.ToLeader;
import io.tideline.log.shard.Shard;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.PartitionMetadata;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Says whether this node leads a partition, and where a client is to go if it does not. For the shard's loop, unless
 * noted.
 */
public final class PartitionRouter {
    private static final LeaderLookup.NotLed UNKNOWN =
            new LeaderLookup.NotLed(ErrorCode.UNKNOWN_TOPIC_OR_PARTITION, null);

    private final MetadataCache metadata;
    private final Shard shard;

    /** Partitions that this node's image says it leads, but for which a follower has reported a later leader. */
    private final Map<PartitionId, ToLeader.Superseded> successors = new ConcurrentHashMap<>();

    public PartitionRouter(MetadataCache metadata, Shard shard) {
        this.metadata = metadata;
        this.shard = shard;
    }

    public LeaderLookup find(String topicName, int index, int clientsLeaderEpoch) {
        Topic topic = metadata.image().topic(topicName).orElse(null);
        if (topic == null) {
            return UNKNOWN;
        }
        PartitionId id = new PartitionId(topic.id(), index);
        return shard.leads(id, clientsLeaderEpoch) ? new LeaderLookup.Led(id) : notLed(id, clientsLeaderEpoch);
    }

    /** The answer for a partition that the shard does not lead in that epoch. */
    public LeaderLookup.NotLed notLed(PartitionId id, int clientsLeaderEpoch) {
        ClusterImage known = metadata.newest();
        PartitionMetadata partition = known.partition(id).orElse(null);
        if (partition == null) {
            return UNKNOWN;
        }
        LeaderAndEpoch now = leadership(known, id, partition);
        if (clientsLeaderEpoch > now.epoch()) {
            return new LeaderLookup.NotLed(ErrorCode.UNKNOWN_LEADER_EPOCH, null);
        }
        boolean clientIsBehind = clientsLeaderEpoch >= 0 && clientsLeaderEpoch < now.epoch();
        return new LeaderLookup.NotLed(
                clientIsBehind ? ErrorCode.FENCED_LEADER_EPOCH : ErrorCode.NOT_LEADER_OR_FOLLOWER,
                now.leader()
                        .map(node -> new LeaderLookup.Redirect(node, now.epoch()))
                        .orElse(null));
    }

    /** Null if the partition's leader is here or unknown. */
    public LeaderLookup.@Nullable Redirect redirect(PartitionId id) {
        return shard.leads(id, Shard.ANY_EPOCH)
                ? null
                : notLed(id, Shard.ANY_EPOCH).redirect();
    }

    /** For any thread. A node that is cut off from the controller may know better than its image. */
    public LeaderAndEpoch leadership(ClusterImage known, PartitionId id, PartitionMetadata partition) {
        ToLeader.Superseded superseded = successors.get(id);
        if (superseded != null && superseded.leaderEpoch() > partition.leaderEpoch()) {
            return new LeaderAndEpoch(
                    known.node(superseded.leader()).filter(node -> !node.fenced()), superseded.leaderEpoch());
        }
        return new LeaderAndEpoch(
                known.node(partition.leader()).filter(node -> known.isLive(node.id(), partition.leaderNodeEpoch())),
                partition.leaderEpoch());
    }

    /**
     * An in-sync follower for a consumer in that rack, among those that the leader replicates to. None if the leader is
     * in it.
     */
    public Optional<Integer> followerIn(String rack, PartitionId id, IntPredicate isReplicatingTo) {
        ClusterImage image = metadata.image();
        PartitionMetadata now = image.partition(id).orElseThrow();
        List<Integer> near = now.isr().stream()
                .filter(member -> image.node(member)
                        .filter(node -> node.rack().equals(rack)
                                && !node.fenced()
                                && !node.state().stopping())
                        .isPresent())
                .toList();
        return near.contains(now.leader())
                ? Optional.empty()
                : near.stream()
                        .filter(member -> isReplicatingTo.test(member)
                                && now.flags().isTrusted(member)
                                && !now.flags().damaged().contains(member))
                        .findFirst();
    }

    public void onSuperseded(ToLeader.Superseded superseded) {
        successors.put(superseded.partition(), superseded);
    }

    /** To be called whenever a new image has been published. */
    public void onMetadata() {
        successors
                .values()
                .removeIf(superseded -> metadata.image()
                        .partition(superseded.partition())
                        .filter(now -> now.leaderEpoch() < superseded.leaderEpoch())
                        .isEmpty());
    }
}
