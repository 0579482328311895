package io.tideline.harness.fault;

import static io.tideline.harness.process.Wait.waitFor;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.history.BackgroundLoop;
import io.tideline.harness.history.RecordingMember;
import io.tideline.harness.history.RecordingWriter;
import io.tideline.history.Commit;
import io.tideline.history.GroupHistory;
import io.tideline.history.OffsetFetch;
import io.tideline.history.Partition;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.GroupProtocol;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.protocol.Errors;

/**
 * Three members that share a writer's topic, one of which keeps leaving and joining, and a monitor of their offsets. What
 * they see is judged with the writer's history.
 */
final class GroupWorkload implements Workload {
    private static final Duration TENURE = Duration.ofSeconds(5);

    private final Cluster cluster;
    private final String groupId;
    private final GroupProtocol protocol;
    private final RecordingWriter writer;
    private final GroupHistory history;
    private final List<Partition> partitions;
    private final List<RecordingMember> members;
    private final PatientAdmin admin;
    private final BackgroundLoop monitor;
    private final AtomicLong fetches = new AtomicLong();
    private long restartedNanos = System.nanoTime();
    private int fenced;

    GroupWorkload(Cluster cluster, String topic, int partitionCount, RecordingWriter writer, GroupProtocol protocol) {
        this.protocol = protocol;
        this.cluster = cluster;
        this.writer = writer;
        groupId = topic + "-" + protocol.name().toLowerCase(Locale.ROOT) + "-group";
        history = writer.history().group(groupId);
        partitions = IntStream.range(0, partitionCount)
                .mapToObj(index -> new Partition(topic, index))
                .toList();
        members = Stream.of("first", "second", "restless")
                .map(name -> new RecordingMember(
                        cluster.bootstrapServers(),
                        groupId,
                        name + " of " + groupId,
                        topic,
                        writer.history(),
                        protocol))
                .toList();
        admin = new PatientAdmin(cluster);
        monitor = new BackgroundLoop("group-monitor", Duration.ofMillis(100), this::watch);
    }

    @Override
    public String topic() {
        return "__consumer_offsets";
    }

    @Override
    public void audit() {
        awaitCommitsOfAllWritten();
        members.get(0)
                .membership()
                .filter(member -> protocol == GroupProtocol.CLASSIC && member.generationId() > 1)
                .ifPresent(member -> cluster.nodes().forEach(node -> commitStale(node, member)));
    }

    @Override
    public String finish() {
        awaitCommitsOfAllWritten();
        // The first may have been under way.
        long mark = fetches.get() + 2;
        waitFor("the offsets of " + groupId).failFast(monitor::requireNoFailure).until(() -> fetches.get() >= mark);
        int generations = members.get(0)
                .membership()
                .map(ConsumerGroupMetadata::generationId)
                .orElse(0);
        close();
        return "%d generations, %d offset fetches, %d stale commits refused"
                .formatted(generations, fetches.get(), fenced);
    }

    @Override
    public void close() {
        try (admin;
                monitor) {
            // Together, since each may sit out a long poll.
            members.parallelStream().forEach(RecordingMember::close);
        }
    }

    /** The writer takes the partitions in turn, and their offsets count from 0. */
    private void awaitCommitsOfAllWritten() {
        long each = writer.sent() / partitions.size();
        waitFor(groupId + " to commit offset " + each + " of every partition")
                .failFast(monitor::requireNoFailure)
                .until(() -> partitions.stream()
                        .allMatch(
                                partition -> members.stream().anyMatch(member -> member.committed(partition) >= each)));
    }

    private void watch() {
        if (System.nanoTime() - restartedNanos > TENURE.toNanos()) {
            restartedNanos = System.nanoTime();
            members.get(2).restart();
        }
        List<OffsetFetch> asked = partitions.stream().map(history::fetch).toList();
        admin.committedOffsets(groupId).ifPresent(offsets -> {
            for (Partition partition : partitions) {
                OffsetAndMetadata found = offsets.get(PatientAdmin.onWire(partition));
                asked.get(partition.index()).returned(found == null ? -1 : found.offset());
            }
            fetches.incrementAndGet();
        });
    }

    /** As a member would that has slept through a rebalance. Kafka's consumer notices in time, so this goes by wire. */
    private void commitStale(ClusterNode node, ConsumerGroupMetadata member) {
        Partition partition = partitions.get(0);
        int generation = member.generationId() - 1;
        OffsetCommitRequestData request = new OffsetCommitRequestData()
                .setGroupId(groupId)
                .setMemberId(member.memberId())
                .setGenerationIdOrMemberEpoch(generation)
                .setTopics(List.of(new OffsetCommitRequestTopic()
                        .setName(partition.topic())
                        .setPartitions(List.of(new OffsetCommitRequestPartition()
                                .setPartitionIndex(partition.index())
                                .setCommittedOffset(0)))));
        Commit commit = history.commit(generation, partition, 0);
        Errors error = Errors.forCode(node.call(request, 8, OffsetCommitResponseData.class)
                .topics()
                .get(0)
                .partitions()
                .get(0)
                .errorCode());
        if (error == Errors.NONE) {
            commit.acknowledged();
        } else if (error == Errors.ILLEGAL_GENERATION || error == Errors.UNKNOWN_MEMBER_ID) {
            commit.refused();
            fenced++;
        }
    }
}
