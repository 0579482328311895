package io.tideline.metadata.image;

import io.tideline.metadata.access.Access;
import io.tideline.metadata.records.ClusterVersionRecord;
import io.tideline.metadata.records.FenceRecord;
import io.tideline.metadata.records.Ids;
import io.tideline.metadata.records.MetadataEntry;
import io.tideline.metadata.records.MetadataRecord;
import io.tideline.metadata.records.PartitionRecord;
import io.tideline.metadata.records.ReceiptRecord;
import io.tideline.metadata.records.TopicConfigRecord;
import io.tideline.metadata.records.TopicDeletionRecord;
import io.tideline.metadata.records.TopicGrowthRecord;
import io.tideline.metadata.records.TopicRecord;
import io.tideline.metadata.topic.TopicConfig;
import io.tideline.metadata.topic.TopicLimits;
import io.tideline.metadata.topic.TopicNames;
import io.tideline.metadata.topic.TopicOutcome;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.version.ClusterVersion;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pcollections.PSortedMap;
import org.pcollections.TreePMap;

/**
 * The cluster's metadata at one version. Immutable: a change makes a new image that shares all it did not touch, so its
 * cost follows its size and not the cluster's.
 */
public final class ClusterImage {
    private final String clusterId;
    private final TermHistory history;
    private final ClusterVersion clusterVersion;
    private final @Nullable VoterSet voters;
    private final LiveSettings settings;
    private final Access access;
    private final PSortedMap<Integer, NodeInfo> nodes;
    private final TopicsImage topics;
    private final RequestReceipts receipts;

    private ClusterImage(
            String clusterId,
            TermHistory history,
            ClusterVersion clusterVersion,
            @Nullable VoterSet voters,
            LiveSettings settings,
            Access access,
            PSortedMap<Integer, NodeInfo> nodes,
            TopicsImage topics,
            RequestReceipts receipts) {
        this.clusterId = clusterId;
        this.history = history;
        this.clusterVersion = clusterVersion;
        this.voters = voters;
        this.settings = settings;
        this.access = access;
        this.nodes = nodes;
        this.topics = topics;
        this.receipts = receipts;
    }

    /** The image of a cluster that has just been bootstrapped. */
    public static ClusterImage empty(String clusterId) {
        return blank(clusterId, 0);
    }

    /** The image to which the {@link #records} of the given version are added to restore it. */
    public static ClusterImage blank(String clusterId, long version) {
        return new ClusterImage(
                clusterId,
                TermHistory.at(version),
                ClusterVersion.V1,
                null,
                LiveSettings.NONE,
                Access.NONE,
                TreePMap.empty(),
                TopicsImage.NONE,
                RequestReceipts.NONE);
    }

    /** Grows by one with every entry that changes anything. Within a cluster, one version is one image. */
    public long version() {
        return history.version();
    }

    public TermHistory history() {
        return history;
    }

    /** The one that is finalized, at which everything for other nodes is written. */
    public ClusterVersion clusterVersion() {
        return clusterVersion;
    }

    public String clusterId() {
        return clusterId;
    }

    public Optional<NodeInfo> node(int id) {
        return Optional.ofNullable(nodes.get(id));
    }

    /** The nodes of the cluster, fenced or not, in order of id. */
    public List<NodeInfo> nodes() {
        return nodes.values().stream()
                .filter(node -> node.state().duty() != NodeState.Duty.RETIRED)
                .toList();
    }

    /** Every node that has ever registered. {@link #node} finds the retired ones too. */
    public Collection<NodeInfo> nodesAndRetired() {
        return nodes.values();
    }

    /** Empty for as long as the voters are the founders, and nobody has asked to change that. */
    public Optional<VoterSet> voters() {
        return Optional.ofNullable(voters);
    }

    public LiveSettings settings() {
        return settings;
    }

    public Access access() {
        return access;
    }

    /** The partitions that are moving, or are not led by their preferred replica. */
    public Set<PartitionId> imbalanced() {
        return topics.imbalanced();
    }

    /** Whether the node is registered and not fenced. */
    public boolean isLive(int nodeId) {
        NodeInfo node = nodes.get(nodeId);
        return node != null && !node.fenced();
    }

    /** Whether the node is live under exactly this epoch. */
    public boolean isLive(int nodeId, long nodeEpoch) {
        NodeInfo node = nodes.get(nodeId);
        return node != null && !node.fenced() && node.epoch() == nodeEpoch;
    }

    public NodeLoad load(int nodeId) {
        return topics.loads().getOrDefault(nodeId, NodeLoad.NONE);
    }

    public Optional<Topic> topic(String name) {
        return topicCollidingWith(name).filter(topic -> topic.name().equals(name));
    }

    public Optional<Topic> topic(UUID id) {
        return Optional.ofNullable(topics.byId().get(id));
    }

    /** The topic that has this name, or one that differs from it only in '.' and '_'. */
    public Optional<Topic> topicCollidingWith(String name) {
        return Optional.ofNullable(topics.byCollisionKey().get(TopicNames.collisionKey(name)));
    }

    public Collection<Topic> topics() {
        return topics.byCollisionKey().values();
    }

    public Optional<PartitionMetadata> partition(PartitionId id) {
        Topic topic = topics.byId().get(id.topicId());
        return topic == null
                        || id.index() < 0
                        || id.index() >= topic.partitions().size()
                ? Optional.empty()
                : Optional.of(topic.partitions().get(id.index()));
    }

    public int partitionCount() {
        return topics.partitionCount();
    }

    /** The topics that a recent call has already created, grown or deleted. */
    public List<TopicOutcome.Done> receipts(UUID requestId) {
        return receipts.of(requestId);
    }

    /** The topics that recent calls have named and that are gone. */
    public Stream<TopicOutcome.Done> recentlyDeleted() {
        return receipts.byRequest().values().stream()
                .flatMap(List::stream)
                .filter(topic -> topic.id() != null && !topics.byId().containsKey(topic.id()));
    }

    /** Whether so many calls have been made that {@link #recentlyDeleted} may lack a topic. */
    public boolean mayHaveForgottenDeletions() {
        return receipts.count() > TopicLimits.MAX_TOPICS_PER_REQUEST;
    }

    /**
     * Applies a committed entry.
     *
     * @return empty if the entry was computed from another version, which is how a deposed controller is fenced
     */
    public Optional<ImageChange> apply(MetadataEntry entry) {
        if (entry.getBaseVersion() != version()) {
            return Optional.empty();
        }
        ClusterImage next = entry.getRecordsCount() == 0
                ? this
                : new ClusterImage(
                        clusterId,
                        history.next(entry.getTermId()),
                        clusterVersion,
                        voters,
                        settings,
                        access,
                        nodes,
                        topics,
                        receipts);
        Set<PartitionId> partitions = new LinkedHashSet<>();
        boolean nodesChanged = false;
        boolean settingsChanged = false;
        for (MetadataRecord record : entry.getRecordsList()) {
            next.addPartitionsTouchedBy(record, partitions);
            nodesChanged |= record.hasNode()
                    || record.hasFence()
                    || record.hasSteady()
                    || record.hasNodeState()
                    || record.hasVoters();
            settingsChanged |= record.hasSettings();
            next = next.with(record);
        }
        return Optional.of(
                new ImageChange(next, settingsChanged, Collections.unmodifiableSet(partitions), nodesChanged));
    }

    /** This image and one record, at the same version. Decisions, the log and snapshots all go through here. */
    public ClusterImage with(MetadataRecord record) {
        return switch (record.getChangeCase()) {
            case NODE -> withNode(NodeInfo.decode(record.getNode()));
            case FENCE -> withFence(record.getFence());
            case STEADY ->
                withNode(node(record.getSteady().getNodeId())
                        .orElseThrow()
                        .asSteady(record.getSteady().getForgiven()));
            case NODE_STATE ->
                withNode(node(record.getNodeState().getNodeId())
                        .orElseThrow()
                        .with(NodeState.decode(record.getNodeState().getState())));
            case SETTINGS ->
                new ClusterImage(
                        clusterId,
                        history,
                        clusterVersion,
                        voters,
                        settings.with(record.getSettings()),
                        access,
                        nodes,
                        topics,
                        receipts);
            case VOTERS ->
                new ClusterImage(
                        clusterId,
                        history,
                        clusterVersion,
                        VoterSet.decode(record.getVoters()),
                        settings,
                        access,
                        nodes,
                        topics,
                        receipts);
            case CLUSTER_VERSION ->
                withClusterVersion(record.getClusterVersion().getLevel());
            case TERM ->
                new ClusterImage(
                        clusterId,
                        history.with(record.getTerm()),
                        clusterVersion,
                        voters,
                        settings,
                        access,
                        nodes,
                        topics,
                        receipts);
            case SECRET -> withAccess(access.with(record.getSecret()));
            case USER -> withAccess(access.with(record.getUser()));
            case ACL -> withAccess(access.with(record.getAcl()));
            case QUOTA -> withAccess(access.with(record.getQuota()));
            case TOPIC_CONFIG -> withConfig(record.getTopicConfig());
            case TOPIC -> withTopic(record.getTopic());
            case TOPIC_GROWTH -> withGrowth(record.getTopicGrowth());
            case TOPIC_DELETION -> withDeletion(record.getTopicDeletion());
            case PARTITION -> withPartition(record.getPartition());
            case RECEIPT -> withReceipt(record.getReceipt());
            case CHANGE_NOT_SET ->
                throw new IllegalStateException("The metadata holds a record from a newer release of Tideline");
        };
    }

    /** The {@link #recordCount} records that rebuild this image from a {@link #blank} one, made as they are read. */
    public Iterator<MetadataRecord> records() {
        Stream<MetadataRecord.Builder> ofNodes = Stream.concat(
                nodes.values().stream().map(node -> newRecord().setNode(node.encode())),
                settings.byNode().entrySet().stream()
                        .map(made -> newRecord().setSettings(LiveSettings.encode(made.getKey(), made.getValue()))));
        Stream<MetadataRecord.Builder> ofTopics =
                topics().stream().map(topic -> newRecord().setTopic(topic.encode()));
        Stream<MetadataRecord.Builder> ofReceipts =
                receipts.encode().map(receipt -> newRecord().setReceipt(receipt));
        Stream<MetadataRecord.Builder> ofVoters =
                voters().stream().map(set -> newRecord().setVoters(set.encode()));
        Stream<MetadataRecord.Builder> ofVersion = clusterVersion == ClusterVersion.V1
                ? Stream.empty()
                : Stream.concat(
                        Stream.of(finalizing(clusterVersion)),
                        history.terms().stream().map(term -> newRecord().setTerm(term)));
        return Stream.concat(
                        Stream.concat(ofVersion, Stream.concat(ofVoters, ofNodes)),
                        Stream.concat(Stream.concat(ofTopics, ofReceipts), access.records()))
                .map(MetadataRecord.Builder::build)
                .iterator();
    }

    public long recordCount() {
        return (long) nodes.size()
                + settings.byNode().size()
                + topics.byId().size()
                + receipts.count()
                + access.recordCount()
                + history.terms().size()
                + (voters == null ? 0 : 1)
                + (clusterVersion == ClusterVersion.V1 ? 0 : 1);
    }

    /** The record that raises the cluster version. */
    public static MetadataRecord.Builder finalizing(ClusterVersion next) {
        return newRecord().setClusterVersion(ClusterVersionRecord.newBuilder().setLevel(next.level()));
    }

    private static MetadataRecord.Builder newRecord() {
        return MetadataRecord.newBuilder();
    }

    private ClusterImage withClusterVersion(int level) {
        ClusterVersion next = ClusterVersion.ofLevel(level).orElseThrow();
        Invariant.check(next.isAtLeast(clusterVersion), "a record lowers the cluster version");
        return new ClusterImage(clusterId, history, next, voters, settings, access, nodes, topics, receipts);
    }

    private ClusterImage withAccess(Access next) {
        return new ClusterImage(clusterId, history, clusterVersion, voters, settings, next, nodes, topics, receipts);
    }

    private ClusterImage withNode(NodeInfo node) {
        return new ClusterImage(
                clusterId,
                history,
                clusterVersion,
                voters,
                settings,
                access,
                nodes.plus(node.id(), node),
                topics,
                receipts);
    }

    private ClusterImage withFence(FenceRecord fence) {
        Invariant.check(isLive(fence.getNodeId(), fence.getEpoch()), "a record fences an epoch that is not live");
        return withNode(node(fence.getNodeId()).orElseThrow().asFenced(fence.getCause()));
    }

    private ClusterImage withTopic(TopicRecord record) {
        Topic topic = Topic.decode(record);
        RequestReceipts next =
                record.hasRequestId() ? receipts.plus(Ids.decode(record.getRequestId()), topic.summary()) : receipts;
        return new ClusterImage(
                clusterId, history, clusterVersion, voters, settings, access, nodes, topics.plus(topic), next);
    }

    private ClusterImage withGrowth(TopicGrowthRecord record) {
        UUID id = Ids.decode(record.getTopicId());
        List<PartitionMetadata> added = record.getPartitionsList().stream()
                .map(PartitionMetadata::decode)
                .toList();
        TopicsImage grown = topics.grown(id, record.getFirstIndex(), added);
        RequestReceipts next = receipts.plus(
                Ids.decode(record.getRequestId()), grown.existing(id).briefSummary());
        return new ClusterImage(clusterId, history, clusterVersion, voters, settings, access, nodes, grown, next);
    }

    private ClusterImage withConfig(TopicConfigRecord record) {
        return new ClusterImage(
                clusterId,
                history,
                clusterVersion,
                voters,
                settings,
                access,
                nodes,
                topics.configured(Ids.decode(record.getTopicId()), TopicConfig.decode(record.getConfig())),
                receipts);
    }

    private ClusterImage withDeletion(TopicDeletionRecord record) {
        Topic topic = topics.existing(Ids.decode(record.getTopicId()));
        RequestReceipts next = receipts.plus(Ids.decode(record.getRequestId()), topic.briefSummary());
        return new ClusterImage(
                clusterId, history, clusterVersion, voters, settings, access, nodes, topics.minus(topic), next);
    }

    private ClusterImage withPartition(PartitionRecord record) {
        PartitionId id = new PartitionId(Ids.decode(record.getTopicId()), record.getIndex());
        return new ClusterImage(
                clusterId,
                history,
                clusterVersion,
                voters,
                settings,
                access,
                nodes,
                topics.with(id, PartitionMetadata.decode(record.getState())),
                receipts);
    }

    private ClusterImage withReceipt(ReceiptRecord record) {
        RequestReceipts next =
                receipts.plus(Ids.decode(record.getRequestId()), TopicOutcome.Done.decode(record.getTopic()));
        return new ClusterImage(clusterId, history, clusterVersion, voters, settings, access, nodes, topics, next);
    }

    private void addPartitionsTouchedBy(MetadataRecord record, Set<PartitionId> touched) {
        if (record.hasPartition()) {
            touched.add(new PartitionId(
                    Ids.decode(record.getPartition().getTopicId()),
                    record.getPartition().getIndex()));
        } else if (record.hasTopic()) {
            addAll(
                    Ids.decode(record.getTopic().getTopicId()),
                    0,
                    record.getTopic().getPartitionsCount(),
                    touched);
        } else if (record.hasTopicGrowth()) {
            TopicGrowthRecord growth = record.getTopicGrowth();
            addAll(Ids.decode(growth.getTopicId()), growth.getFirstIndex(), growth.getPartitionsCount(), touched);
        } else if (record.hasTopicDeletion() || record.hasTopicConfig()) {
            Topic topic = topics.existing(Ids.decode(
                    record.hasTopicConfig()
                            ? record.getTopicConfig().getTopicId()
                            : record.getTopicDeletion().getTopicId()));
            addAll(topic.id(), 0, topic.partitions().size(), touched);
        }
    }

    private static void addAll(UUID topicId, int firstIndex, int count, Set<PartitionId> touched) {
        for (int index = firstIndex; index < firstIndex + count; index++) {
            touched.add(new PartitionId(topicId, index));
        }
    }
}
