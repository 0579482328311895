package io.tideline.broker.event;

import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.image.LiveSettings;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.Topic;
import io.tideline.metadata.records.FenceCause;
import io.tideline.metadata.records.Id;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.NodeRecord;
import io.tideline.metadata.records.SettingsRecord;
import io.tideline.metadata.records.StoredEndpoints;
import io.tideline.protocol.IdText;
import io.tideline.protocol.text.UserText;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.slf4j.event.Level;

/** Turns an entry of the metadata log into events. Every node that applies it comes to the same ones. */
public final class EventDescriber {
    private final ClusterImage before;
    private final ClusterImage after;
    private final ChangeSummary summary = new ChangeSummary();

    private EventDescriber(ClusterImage before, ClusterImage after) {
        this.before = before;
        this.after = after;
    }

    public static List<Event> eventsOf(ClusterImage before, MetadataEntry entry, ImageChange change) {
        EventDescriber describer = new EventDescriber(before, change.image());
        entry.getRecordsList().forEach(describer::describeRecord);
        PartitionChange.all(before, change).forEach(partition -> partition.describe(describer.summary));
        return describer.summary.events();
    }

    private void describeRecord(MetadataRecord record) {
        switch (record.getChangeCase()) {
            case NODE -> registered(record.getNode());
            case FENCE ->
                summary.add(
                        Level.WARN,
                        "Node %d is down: %s"
                                .formatted(
                                        record.getFence().getNodeId(),
                                        describe(record.getFence().getCause())));
            case STEADY ->
                info("Node %d is steady again".formatted(record.getSteady().getNodeId()));
            case NODE_STATE -> stateChanged(record.getNodeState().getNodeId());
            case SETTINGS -> configured(record.getSettings());
            case CLUSTER_VERSION -> {
                if (!before.nodesAndRetired().isEmpty()) {
                    info("The upgrade is finalized, at cluster version %d"
                            .formatted(after.clusterVersion().level()));
                }
            }
            case TOPIC ->
                ofTopic(
                        "Created %s",
                        after,
                        record.getTopic().getTopicId(),
                        topic -> "id %s, partitions %d, replicas %d"
                                .formatted(
                                        IdText.of(topic.id()),
                                        topic.partitions().size(),
                                        topic.replicaCount()));
            case TOPIC_CONFIG ->
                after.topic(Ids.decode(record.getTopicConfig().getTopicId()))
                        .ifPresent(topic -> summary.ofTopic(
                                "Changed the settings of %s",
                                true,
                                topic.name(),
                                () -> "now " + UserText.quote(topic.config().toString())));
            case TOPIC_GROWTH ->
                ofTopic(
                        "Added partitions to %s",
                        after,
                        record.getTopicGrowth().getTopicId(),
                        topic -> "now " + topic.partitions().size());
            case TOPIC_DELETION ->
                ofTopic(
                        "Deleted %s",
                        before, record.getTopicDeletion().getTopicId(), topic -> "id " + IdText.of(topic.id()));
            default -> {}
        }
    }

    private void ofTopic(String form, ClusterImage image, Id topicId, Function<Topic, String> details) {
        image.topic(Ids.decode(topicId))
                .ifPresent(topic -> summary.ofTopic(form, false, topic.name(), () -> details.apply(topic)));
    }

    private void configured(SettingsRecord record) {
        if (record.getNodeId() == LiveSettings.UPGRADE) {
            info(
                    record.getSettingsCount() > 0
                            ? "Upgrades are held, and are not finalized automatically"
                            : "Upgrades are finalized automatically again");
        } else {
            summary.addSettings("The live settings of %s are now %s"
                    .formatted(
                            record.getNodeId() == LiveSettings.EVERY_NODE ? "every node" : "node " + record.getNodeId(),
                            new TreeMap<>(record.getSettingsMap())));
        }
    }

    private void registered(NodeRecord node) {
        if (before.isLive(node.getNodeId(), node.getEpoch())) {
            // A finalization has added its release.
            return;
        }
        String addresses = new TreeMap<>(StoredEndpoints.decode(node.getClientAddressesMap()))
                .values().stream().map(Object::toString).collect(Collectors.joining(" and "));
        info("Node %d is up at %s, with node epoch %d"
                .formatted(node.getNodeId(), UserText.quote(addresses), node.getEpoch()));
    }

    private void stateChanged(int nodeId) {
        NodeState was = before.node(nodeId).map(NodeInfo::state).orElse(NodeState.NORMAL);
        NodeState now = after.node(nodeId).orElseThrow().state();
        if (was.duty() != now.duty()) {
            info("Node %d's duty is now %s".formatted(nodeId, now.duty()));
        }
        if (now.stopping() && !was.stopping()) {
            info("Node %d is about to stop, and hands its leaderships over".formatted(nodeId));
        }
        if (now.clockIsOff() && !was.clockIsOff()) {
            summary.add(
                    Level.WARN,
                    "Node %d's clock is far from the other nodes', so it leads only where no other can"
                            .formatted(nodeId));
        } else if (was.clockIsOff() && !now.clockIsOff()) {
            info("Node %d's clock agrees with the other nodes' again".formatted(nodeId));
        }
        if (was.awaitsShare() && !now.awaitsShare()) {
            info("Node %d has its share of the partitions".formatted(nodeId));
        }
    }

    private void info(String text) {
        summary.add(Level.INFO, text);
    }

    private static String describe(FenceCause cause) {
        return switch (cause) {
            case FENCE_CAUSE_REFUSED -> "nothing listens at its peer address";
            case FENCE_CAUSE_SILENT -> "its heartbeats stopped";
            case FENCE_CAUSE_RESTARTED -> "its process has been replaced";
            case FENCE_CAUSE_STALLED -> "its disk has stalled";
            case FENCE_CAUSE_RETIRED -> "it has been decommissioned";
            default -> "the cause is not known";
        };
    }
}
