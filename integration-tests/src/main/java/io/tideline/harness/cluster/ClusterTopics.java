package io.tideline.harness.cluster;

import io.tideline.harness.wire.Requests;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResult;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.requests.ListOffsetsRequest;

/** Creates and watches a cluster's topics. It asks running nodes only, where a client might pick a frozen one. */
public final class ClusterTopics {
    private final Cluster cluster;

    ClusterTopics(Cluster cluster) {
        this.cluster = cluster;
    }

    /** Creates a topic, waits until its leaders serve it, and returns its id. */
    public Uuid create(CreatableTopic topic) {
        CreatableTopicResult result = cluster.anyNode()
                .call(Requests.create(topic), 7, CreateTopicsResponseData.class)
                .topics()
                .find(topic.name());
        Errors.forCode(result.errorCode()).maybeThrow();
        awaitLeaders(topic.name());
        return result.topicId();
    }

    public void delete(String topic) {
        DeletableTopicResult result = cluster.anyNode()
                .call(Requests.delete(topic, 6), 6, DeleteTopicsResponseData.class)
                .responses()
                .find(topic);
        Errors.forCode(result.errorCode()).maybeThrow();
        for (ClusterNode node : cluster.runningNodes()) {
            cluster.await(node + " to forget " + topic).until(() -> partitions(node, topic), List::isEmpty);
        }
    }

    /** The topic's partitions in order, or none if there is no such topic. */
    public List<MetadataResponsePartition> partitions(String topic) {
        return partitions(cluster.anyNode(), topic);
    }

    /** Waits until a running node leads the partition and serves it, and returns that node. */
    public ClusterNode leader(String topic, int partition) {
        awaitLeaders(topic);
        return cluster.node(partitions(topic).get(partition).leaderId());
    }

    /** Waits until every replica of every partition is in sync. */
    public void awaitFullIsr(String topic) {
        awaitEveryPartition(
                topic,
                "a full ISR",
                partition ->
                        partition.isrNodes().size() == partition.replicaNodes().size());
        awaitLeaders(topic);
    }

    /** Waits until no leader has yet to return. */
    public void awaitPreferredLeaders(String topic) {
        awaitEveryPartition(
                topic,
                "its preferred leader",
                partition -> partition.leaderId() == partition.replicaNodes().get(0));
        awaitLeaders(topic);
    }

    public void awaitIsr(String topic, Integer... nodeIds) {
        Set<Integer> expected = Set.of(nodeIds);
        awaitEveryPartition(
                topic, "the ISR " + expected, partition -> expected.equals(Set.copyOf(partition.isrNodes())));
        awaitLeaders(topic);
    }

    private void awaitLeaders(String topic) {
        awaitEveryPartition(topic, "a leader that serves it", partition -> isServed(topic, partition));
    }

    private boolean isServed(String topic, MetadataResponsePartition partition) {
        if (partition.leaderId() < 0 || !cluster.node(partition.leaderId()).isRunning()) {
            return false;
        }
        ListOffsetsResponseData end = cluster.node(partition.leaderId())
                .call(
                        Requests.listOffset(topic, partition.partitionIndex(), ListOffsetsRequest.LATEST_TIMESTAMP),
                        7,
                        ListOffsetsResponseData.class);
        return end.topics().get(0).partitions().get(0).errorCode() == Errors.NONE.code();
    }

    private void awaitEveryPartition(String topic, String what, Predicate<MetadataResponsePartition> condition) {
        for (ClusterNode node : cluster.runningNodes()) {
            cluster.await(node + " to show each partition of " + topic + " with " + what)
                    .until(
                            () -> partitions(node, topic),
                            all -> !all.isEmpty() && all.stream().allMatch(condition));
        }
    }

    private static List<MetadataResponsePartition> partitions(ClusterNode node, String topic) {
        return node
                .call(Requests.metadata(topic), 12, MetadataResponseData.class)
                .topics()
                .find(topic)
                .partitions()
                .stream()
                .sorted(Comparator.comparingInt(MetadataResponsePartition::partitionIndex))
                .toList();
    }
}
