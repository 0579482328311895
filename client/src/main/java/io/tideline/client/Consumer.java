package io.tideline.client;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/**
 * Reads records, as a member of a group or from partitions assigned by hand.
 *
 * <pre>{@code
 * consumer.subscribe("orders");
 * while (consumer.isOpen()) {
 *     for (ReceivedRecord<String, String> record : consumer.poll(Duration.ofSeconds(1))) {
 *         handle(record);
 *     }
 * }
 * }</pre>
 *
 * <p>One thread polls. Any thread may call the other methods. An automatic commit covers only records that a poll has
 * returned and a later poll has gone past, so a crash repeats records and never skips them.
 *
 * <p>Methods that take a partition throw {@link IllegalStateException} if it is not assigned to this consumer.
 *
 * @param <K> the type of keys
 * @param <V> the type of values
 */
public interface Consumer<K, V> extends AutoCloseable {
    /**
     * Shares these topics with the rest of the group, in place of any others. It never creates one. One that is missing
     * gets a warning in the log while the others are read, and is read once it appears.
     */
    void subscribe(Collection<String> topics);

    /** As {@link #subscribe(Collection)}. */
    default void subscribe(String... topics) {
        subscribe(List.of(topics));
    }

    /** Shares every topic whose whole name matches, now or later, internal ones aside. */
    void subscribe(Pattern names);

    /**
     * Reads exactly these partitions, without joining a group. With a group, it starts at that group's offsets and
     * commits to it. Partitions that were assigned before keep their positions.
     */
    void assign(Collection<TopicPartition> partitions);

    /** Gives up all partitions and leaves the group, even as a static member. It can then subscribe or assign again. */
    void unsubscribe();

    /**
     * Returns the next records, in order within each partition, or none once {@code timeout} has passed. It runs
     * rebalance callbacks, and can take longer while it gives partitions up. An interrupt ends the wait and stays set.
     * After any of these exceptions the consumer can poll on, unless another has taken over its instance id.
     *
     * @throws UnreachableException if the cluster has never answered
     * @throws AuthenticationException if the client and a node do not accept each other
     * @throws UnknownTopicException once for a missing topic that is assigned by hand, or if no subscribed topic exists.
     *     Later polls wait for it to appear.
     * @throws UnreadableRecordException when the next record cannot be read, all before it having been returned
     * @throws NoPositionException under {@link OffsetReset#FAIL}
     * @throws RefusedException if the cluster turns the consumer down
     */
    List<ReceivedRecord<K, V>> poll(Duration timeout);

    /**
     * Runs {@code handler} on this thread, in a span of the {@link RecordTracer} that continues the record's trace. With no
     * tracer it only runs it. What the handler throws is thrown on.
     */
    default <E extends Exception> void trace(ReceivedRecord<K, V> record, RecordHandler<K, V, E> handler) throws E {
        handler.handle(record);
    }

    /** Makes the poll that is waiting, or else the next one, return no records at once. */
    void wakeUp();

    /** Goes on after the record that could not be read, unless the consumer has moved since. */
    void skip(UnreadableRecordException unreadable);

    /**
     * Commits all that polls have returned. Commits take effect in the order of these calls.
     *
     * @return a future that fails with a {@link RefusedException} if a partition has gone to another member
     */
    CompletableFuture<Void> commit();

    /** Commits for each partition the offset of the next record to read, which is one past the last that is done. */
    CompletableFuture<Void> commit(Map<TopicPartition, Long> offsets);

    /** The same, with a note beside each offset. The partition's next commit replaces it, even an automatic one. */
    default CompletableFuture<Void> commitWithMetadata(Map<TopicPartition, CommittedOffset> offsets) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement commitWithMetadata.");
    }

    /**
     * Asks what the group has committed, once this consumer's earlier commits have ended. The partitions need not be
     * assigned, and those with no offset are left out.
     */
    default CompletableFuture<Map<TopicPartition, CommittedOffset>> committed(Collection<TopicPartition> partitions) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement committed.");
    }

    /** The same for the partitions that this consumer has now. */
    default CompletableFuture<Map<TopicPartition, CommittedOffset>> committed() {
        return committed(assignment());
    }

    /** Goes on at this offset. One that does not exist is a matter for the {@link OffsetReset}. */
    void seek(TopicPartition partition, long offset);

    /** Goes on at the first record with this timestamp or a later one, or at the end if there is none. */
    void seek(TopicPartition partition, Instant time);

    /** Goes on at the oldest record. */
    void seekToBeginning(TopicPartition partition);

    /**
     * Goes on after what is the newest record when the leader is asked, which happens in the background. No record that
     * is sent after {@link #position} has returned is skipped.
     */
    void seekToEnd(TopicPartition partition);

    /** Returns no records of these partitions until they are resumed, or revoked. Polls still keep the membership alive. */
    void pause(Collection<TopicPartition> partitions);

    /** Ends a pause. */
    void resume(Collection<TopicPartition> partitions);

    /** The partitions that this consumer has now. */
    Set<TopicPartition> assignment();

    /** Those of them that are paused. */
    Set<TopicPartition> paused();

    /**
     * The offset at which the partition goes on. It waits, for at most the request timeout, until a seek or the
     * partition's start has been looked up. It needs no poll, and a rebalance callback may call it.
     *
     * @throws TidelineException a {@link TimedOutException}, or what a poll would throw for this partition
     */
    default long position(TopicPartition partition) {
        throw new UnsupportedOperationException(getClass().getName() + " does not implement position.");
    }

    /** The offset at which each partition goes on, with no wait. One that is still being looked up is left out. */
    Map<TopicPartition, Long> positions();

    /** How far each position was behind the end at its last fetch. A partition that has had none is left out. */
    Map<TopicPartition, Long> lag();

    /** False once {@link #close()} has begun. */
    boolean isOpen();

    /**
     * Commits automatically, leaves the group unless it is a static member, and ends. From another thread, it makes the
     * poll that is waiting, or else the next one, return no records.
     *
     * <p>The records of the last poll have not been polled past, and may be half done. Call {@link #commit()} first if
     * they are done.
     */
    @Override
    void close();
}
