package io.tideline.broker.control;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.tideline.metadata.image.ClusterImage;
import io.tideline.metadata.image.ImageChange;
import io.tideline.metadata.image.LiveSettings;
import io.tideline.metadata.image.NodeInfo;
import io.tideline.metadata.image.NodeState;
import io.tideline.metadata.image.Partition;
import io.tideline.metadata.image.Standing;
import io.tideline.metadata.records.Addresses;
import io.tideline.metadata.records.FenceRecord;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.NodeRecord;
import io.tideline.metadata.records.TopicDeletionRecord;
import io.tideline.metadata.records.TopicGrowthRecord;
import io.tideline.metadata.records.TopicRecord;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.metadata.topic.UserText;
import io.tideline.protocol.IdText;
import io.tideline.protocol.PartitionId;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts what the controller has committed into the log and the meters. */
final class ChangeReporter {
    private static final Logger LOG = LoggerFactory.getLogger(ChangeReporter.class);

    /** More lines of a kind than this from one entry become one line. */
    private static final int MAX_LINES = 5;

    private final Counter elections;
    private final Counter isrShrinks;
    private final Counter isrExpansions;

    ChangeReporter(MeterRegistry meters) {
        elections = Counter.builder("tideline.controller.elections")
                .description("Partition leaders elected by this node as controller")
                .register(meters);
        isrShrinks = isrChanges(meters, "shrink");
        isrExpansions = isrChanges(meters, "expand");
    }

    void committed(ClusterImage before, MetadataEntry entry, ImageChange change) {
        List<Supplier<String>> created = new ArrayList<>();
        List<Supplier<String>> grown = new ArrayList<>();
        List<Supplier<String>> deleted = new ArrayList<>();
        List<Supplier<String>> altered = new ArrayList<>();
        for (MetadataRecord record : entry.getRecordsList()) {
            switch (record.getChangeCase()) {
                case NODE -> registered(record.getNode());
                case FENCE -> fenced(record.getFence());
                case STEADY ->
                    LOG.info("Node {} is steady again", record.getSteady().getNodeId());
                case NODE_STATE ->
                    restated(before, change.image(), record.getNodeState().getNodeId());
                case SETTINGS ->
                    LOG.info(
                            "The live settings of {} are now {}",
                            record.getSettings().getNodeId() == LiveSettings.EVERY_NODE
                                    ? "every node"
                                    : "node " + record.getSettings().getNodeId(),
                            new TreeMap<>(record.getSettings().getSettingsMap()));
                case TOPIC_CONFIG ->
                    altered.add(() -> "The settings of %s are now %s"
                            .formatted(
                                    identify(
                                            before,
                                            Ids.decode(record.getTopicConfig().getTopicId())),
                                    UserText.quote(TopicConfig.decode(
                                                    record.getTopicConfig().getConfig())
                                            .toString())));
                case TOPIC -> created.add(() -> describe(record.getTopic()));
                case TOPIC_GROWTH -> grown.add(() -> describe(change.image(), record.getTopicGrowth()));
                case TOPIC_DELETION -> deleted.add(() -> describe(before, record.getTopicDeletion()));
                default -> {}
            }
        }
        report(created, () -> "Created " + created.size() + " topics");
        report(grown, () -> "Added partitions to " + grown.size() + " topics");
        report(deleted, () -> "Deleted " + deleted.size() + " topics");
        report(altered, () -> "Changed the settings of " + altered.size() + " topics");
        partitionsChanged(before, change);
        layoutsChanged(before, change);
    }

    private static void layoutsChanged(ClusterImage before, ImageChange change) {
        List<Supplier<String>> lines = new ArrayList<>();
        for (PartitionId id : change.partitions()) {
            Partition was = before.partition(id).orElse(null);
            Partition now = change.image().partition(id).orElse(null);
            if (was == null || now == null) {
                continue;
            }
            Supplier<String> name =
                    () -> before.topic(id.topicId()).orElseThrow().name() + "-" + id.index();
            if (was.isMoving() != now.isMoving() || !was.target().equals(now.target())) {
                lines.add(() -> now.isMoving()
                        ? "Moving partition %s from %s to %s".formatted(name.get(), now.origin(), now.target())
                        : "Partition %s now has the replicas %s".formatted(name.get(), now.replicas()));
            }
            if (was.uncleanEpoch() != now.uncleanEpoch()) {
                LOG.warn(
                        "Unclean election: node {} leads partition {}. Committed records that only the in-sync replicas {} had are lost, and that node logs from which offset",
                        now.leader(),
                        name.get(),
                        was.isr());
            }
        }
        report(lines, () -> "Began or ended moves of " + lines.size() + " partitions");
    }

    private static void restated(ClusterImage before, ClusterImage after, int nodeId) {
        NodeState was = before.node(nodeId).map(NodeInfo::state).orElse(NodeState.NORMAL);
        NodeState now = after.node(nodeId).orElseThrow().state();
        if (was.duty() != now.duty()) {
            LOG.info("Node {}'s duty is now {}", nodeId, now.duty());
        }
        if (now.stopping() && !was.stopping()) {
            LOG.info("Node {} is about to stop, and hands its leaderships over", nodeId);
        }
        if (was.awaitsShare() && !now.awaitsShare()) {
            LOG.info("Node {} has its share of the partitions", nodeId);
        }
    }

    private void partitionsChanged(ClusterImage before, ImageChange change) {
        List<Supplier<String>> lines = new ArrayList<>();
        List<Supplier<String>> ruined = new ArrayList<>();
        int elected = 0;
        int unconfirmed = 0;
        int leaderless = 0;
        int shrunk = 0;
        int expanded = 0;
        for (PartitionId id : change.partitions()) {
            Partition was = before.partition(id).orElse(null);
            Partition now = change.image().partition(id).orElse(null);
            if (was == null
                    || now == null
                    || (was.leaderEpoch() == now.leaderEpoch()
                            && was.isr().equals(now.isr())
                            && was.standing().equals(now.standing()))) {
                continue;
            }
            if (now.leaderEpoch() != was.leaderEpoch()) {
                elected += now.leader() == Partition.NO_LEADER ? 0 : 1;
                leaderless += now.leader() == Partition.NO_LEADER ? 1 : 0;
            }
            if (now.standing().lost().containsAll(now.isr())
                    && !was.standing().lost().containsAll(was.isr())) {
                ruined.add(() -> before.topic(id.topicId()).orElseThrow().name() + "-" + id.index());
            }
            if (was.standing().doubted().contains(now.leader())
                    && now.isr().stream()
                            .anyMatch(node -> !change.image().isLive(node)
                                    && !now.standing().lost().contains(node))) {
                unconfirmed++;
            }
            shrunk += now.isr().containsAll(was.isr()) ? 0 : 1;
            expanded += was.isr().containsAll(now.isr()) ? 0 : 1;
            lines.add(() -> "Partition %s-%s has %s; it had %s"
                    .formatted(
                            before.topic(id.topicId()).orElseThrow().name(), id.index(), describe(now), describe(was)));
        }
        if (!ruined.isEmpty()) {
            LOG.error(
                    "Every in-sync replica of {} partitions has lost records, among them {}. They stay offline, and their files are kept",
                    ruined.size(),
                    ruined.stream().limit(MAX_LINES).map(Supplier::get).toList());
        }
        if (unconfirmed > 0) {
            LOG.warn(
                    "{} partitions are led by replicas that restarted uncleanly, after a wait for in-sync replicas that are still down. If the end of a leader's journal was damaged, records have been lost",
                    unconfirmed);
        }
        elections.increment(elected);
        isrShrinks.increment(shrunk);
        isrExpansions.increment(expanded);
        Object[] counts = {lines.size(), elected, leaderless, shrunk, expanded};
        report(
                lines,
                () -> "Changed %s partitions: %s elected a leader, %s have none, %s ISRs shrank and %s grew"
                        .formatted(counts));
    }

    private static void registered(NodeRecord node) {
        LOG.info(
                "Registered node {} at {}, with node epoch {}",
                node.getNodeId(),
                UserText.quote(new TreeMap<>(Addresses.decode(node.getClientAddressesMap()))
                        .values().stream()
                                .map(Object::toString)
                                .collect(Collectors.joining(" and "))
                                .toString()),
                node.getEpoch());
    }

    private static void fenced(FenceRecord fence) {
        String cause = switch (fence.getCause()) {
            case FENCE_CAUSE_REFUSED -> "nothing listens at its peer address";
            case FENCE_CAUSE_SILENT -> "its heartbeats stopped";
            case FENCE_CAUSE_RESTARTED -> "its process has been replaced";
            case FENCE_CAUSE_STALLED -> "its disk has stalled";
            case FENCE_CAUSE_RETIRED -> "it has been decommissioned";
            default -> "the cause is not known";
        };
        LOG.info("Fenced node {}, with node epoch {}: {}", fence.getNodeId(), fence.getEpoch(), cause);
    }

    private static String describe(TopicRecord topic) {
        return "Created topic '%s' (id %s, partitions %s, replicas %s)"
                .formatted(
                        topic.getName(),
                        IdText.of(Ids.decode(topic.getTopicId())),
                        topic.getPartitionsCount(),
                        topic.getPartitions(0).getReplicasCount());
    }

    private static String describe(ClusterImage after, TopicGrowthRecord growth) {
        return "Grew %s from %s to %s partitions"
                .formatted(
                        identify(after, Ids.decode(growth.getTopicId())),
                        growth.getFirstIndex(),
                        growth.getFirstIndex() + growth.getPartitionsCount());
    }

    private static String describe(ClusterImage before, TopicDeletionRecord deletion) {
        return "Deleted " + identify(before, Ids.decode(deletion.getTopicId()));
    }

    private static String identify(ClusterImage image, UUID topicId) {
        String name =
                image.topic(topicId).map(topic -> " '" + topic.name() + "'").orElse("");
        return "topic%s (id %s)".formatted(name, IdText.of(topicId));
    }

    private static String describe(Partition partition) {
        String leader = partition.leader() == Partition.NO_LEADER ? "no leader" : "leader " + partition.leader();
        Standing standing = partition.standing();
        return "%s in epoch %s with ISR %s".formatted(leader, partition.leaderEpoch(), partition.isr())
                + describe("restarted uncleanly", standing.doubted())
                + describe("lost records", standing.lost())
                + describe("could not lead", standing.yielded())
                + describe("damaged", standing.damaged());
    }

    private static String describe(String mark, List<Integer> nodes) {
        return nodes.isEmpty() ? "" : ", " + mark + ": " + nodes;
    }

    private static void report(List<Supplier<String>> lines, Supplier<String> summary) {
        (lines.size() > MAX_LINES ? List.of(summary) : lines).forEach(line -> LOG.info("{}", line.get()));
    }

    private static Counter isrChanges(MeterRegistry meters, String direction) {
        return Counter.builder("tideline.controller.isr.changes")
                .description("ISR changes committed by this node as controller")
                .tag("direction", direction)
                .register(meters);
    }
}
