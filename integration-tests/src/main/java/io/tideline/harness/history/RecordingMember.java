package io.tideline.harness.history;

import io.tideline.history.Commit;
import io.tideline.history.Entry;
import io.tideline.history.GroupHistory;
import io.tideline.history.History;
import io.tideline.history.OffsetFetch;
import io.tideline.history.Partition;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.GroupProtocol;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.StaleMemberEpochException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/** Kafka's consumer in a group, on a thread of its own. It commits all that it reads, and records each step. */
public final class RecordingMember implements AutoCloseable {
    private final String name;
    private final History<Numbered> history;
    private final GroupHistory group;
    private final Map<String, Object> config;
    private final String topic;

    /** Only then do all members share a generation, against which assignments and commits can be judged. */
    private final boolean isClassic;

    private final Map<Partition, Long> committed = new ConcurrentHashMap<>();

    /** Where the consumer resumes a partition is what it was told of the committed offset. */
    private final Map<Partition, OffsetFetch> resuming = new HashMap<>();

    private final Map<TopicPartition, OffsetAndMetadata> uncommitted = new HashMap<>();
    private final BackgroundLoop loop;
    private @Nullable Consumer<byte[], byte[]> consumer;
    private volatile boolean isCommitting;
    private volatile boolean mustRestart;
    private volatile @Nullable ConsumerGroupMetadata membership;

    public RecordingMember(
            String bootstrapServers,
            String groupId,
            String name,
            String topic,
            History<Numbered> history,
            GroupProtocol protocol) {
        this.isClassic = protocol == GroupProtocol.CLASSIC;
        this.name = name;
        this.topic = topic;
        this.history = history;
        this.group = history.group(groupId);
        this.config = new HashMap<>(Map.ofEntries(
                Map.entry(ConsumerConfig.GROUP_PROTOCOL_CONFIG, protocol.name()),
                Map.entry(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrapServers),
                Map.entry(ConsumerConfig.GROUP_ID_CONFIG, groupId),
                Map.entry(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false),
                Map.entry(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest"),
                Map.entry(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false),
                Map.entry(ConsumerConfig.REQUEST_TIMEOUT_MS_CONFIG, 2000),

                // Also how long it waits for a silent coordinator to answer a join.
                Map.entry(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG, 6000)));
        if (isClassic) {
            config.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 200);
            config.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 6000);
        }
        this.loop = new BackgroundLoop(name, Duration.ofMillis(50), this::step, this::leave);
    }

    /** Has the consumer leave the group, and a new one join it. */
    public void restart() {
        mustRestart = true;
    }

    /** The highest offset that this member has been told is committed. */
    public long committed(Partition partition) {
        loop.requireNoFailure();
        return committed.getOrDefault(partition, 0L);
    }

    /** Its id and generation at its last assignment. */
    public Optional<ConsumerGroupMetadata> membership() {
        return Optional.ofNullable(membership);
    }

    /** Whether a commit awaits its answer. */
    boolean isCommitting() {
        return isCommitting;
    }

    /** Throws if the consumer has failed. */
    @Override
    public void close() {
        loop.close();
    }

    private void step() {
        if (mustRestart) {
            mustRestart = false;
            leave();
        }
        if (consumer == null) {
            consumer = join();
        }
        for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
            Entry<Numbered> entry = TopicReader.toEntry(record);
            OffsetFetch fetch = resuming.remove(entry.partition());
            if (fetch != null) {
                fetch.returned(entry.offset() == 0 ? -1 : entry.offset());
            }
            history.read(name, entry);
            uncommitted.put(new TopicPartition(topic, record.partition()), new OffsetAndMetadata(record.offset() + 1));
        }
        if (!isCommitting && !uncommitted.isEmpty()) {
            commit(consumer);
        }
    }

    /** Not {@code commitSync}, whose retries would hide attempts of unknown outcome behind one answer. */
    private void commit(Consumer<byte[], byte[]> member) {
        Map<TopicPartition, OffsetAndMetadata> offsets = Map.copyOf(uncommitted);
        int generation = isClassic ? member.groupMetadata().generationId() : -1;
        List<Commit> commits = offsets.entrySet().stream()
                .map(one -> group.commit(
                        generation, partitionOf(one.getKey()), one.getValue().offset()))
                .toList();
        isCommitting = true;
        member.commitAsync(offsets, (unused, failure) -> {
            isCommitting = false;
            if (failure == null) {
                commits.forEach(Commit::acknowledged);
                offsets.forEach((partition, offset) -> {
                    uncommitted.remove(partition, offset);
                    committed.merge(partitionOf(partition), offset.offset(), Math::max);
                });
            } else if (failure instanceof CommitFailedException
                    || failure instanceof RebalanceInProgressException
                    || failure instanceof StaleMemberEpochException) {
                commits.forEach(Commit::refused);
            } else if (!(failure instanceof RetriableException)) {
                throw new IllegalStateException(name + " could not commit " + offsets, failure);
            }
        });
    }

    private Consumer<byte[], byte[]> join() {
        Consumer<byte[], byte[]> member =
                new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        member.subscribe(List.of(topic), new ConsumerRebalanceListener() {
            @Override
            public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
                uncommitted.clear();
            }

            /** It resumes each of these anew. The classic default assignor is eager, so there they are all that it owns. */
            @Override
            public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
                ConsumerGroupMetadata joined = member.groupMetadata();
                List<Partition> owned =
                        partitions.stream().map(RecordingMember::partitionOf).toList();
                if (isClassic) {
                    group.assigned(joined.generationId(), joined.memberId(), owned);
                }
                for (Partition partition : owned) {
                    history.seek(name, partition);
                    resuming.put(partition, group.fetch(partition));
                }
                membership = joined;
            }
        });
        return member;
    }

    private void leave() {
        if (consumer != null) {
            try {
                consumer.close(CloseOptions.timeout(Duration.ofMillis(500)));
            } catch (KafkaException e) {
                // In the consumer protocol it throws for a commit that has no answer yet, which the history allows for.
                if (!(e.getCause() instanceof TimeoutException)) {
                    throw e;
                }
            }
            consumer = null;
            isCommitting = false;
            uncommitted.clear();
        }
    }

    private static Partition partitionOf(TopicPartition partition) {
        return new Partition(partition.topic(), partition.partition());
    }
}
