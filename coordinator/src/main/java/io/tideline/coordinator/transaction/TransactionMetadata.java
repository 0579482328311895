package io.tideline.coordinator.transaction;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.record.Marker;
import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.MessageWriter;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * The state of one transactional id. Each change makes a new one.
 *
 * @param holder what the producer has to send
 * @param former what it had before its epoch last moved on, with which it may repeat that request or recover. There is
 *     none once another producer has taken over.
 * @param signer what the markers carry. It differs from the holder only where that has used up its epochs.
 * @param serial counts the transactions that have been opened
 */
public record TransactionMetadata(
        ProducerIdAndEpoch holder,
        ProducerIdAndEpoch former,
        ProducerIdAndEpoch signer,
        TransactionPhase phase,
        long serial,
        TransactionPartitions scope,
        int timeoutMillis,
        long openedMillis,
        long changedMillis) {

    static TransactionMetadata first(long producerId, int timeoutMillis, long nowMillis) {
        ProducerIdAndEpoch holder = new ProducerIdAndEpoch(producerId, (short) 0);
        return new TransactionMetadata(
                holder,
                ProducerIdAndEpoch.NONE,
                holder,
                TransactionPhase.NONE,
                0,
                TransactionPartitions.EMPTY,
                timeoutMillis,
                -1,
                nowMillis);
    }

    static TransactionMetadata read(MessageReader in) {
        return new TransactionMetadata(
                ProducerIdAndEpoch.read(in),
                ProducerIdAndEpoch.read(in),
                ProducerIdAndEpoch.read(in),
                TransactionPhase.of(in.readInt8()),
                in.readInt64(),
                TransactionPartitions.read(in),
                in.readInt32(),
                in.readInt64(),
                in.readInt64());
    }

    /** Opens a transaction if none is, and adds to it. */
    TransactionMetadata including(TransactionPartitions more, long nowMillis) {
        return phase == TransactionPhase.OPEN
                ? new TransactionMetadata(
                        holder, former, signer, phase, serial, scope.plus(more), timeoutMillis, openedMillis, nowMillis)
                : new TransactionMetadata(
                        holder,
                        ProducerIdAndEpoch.NONE,
                        holder,
                        TransactionPhase.OPEN,
                        serial + 1,
                        more,
                        timeoutMillis,
                        nowMillis,
                        nowMillis);
    }

    TransactionMetadata decided(boolean commits, long nowMillis) {
        return new TransactionMetadata(
                holder,
                former,
                signer,
                commits ? TransactionPhase.COMMITTING : TransactionPhase.ABORTING,
                serial,
                scope,
                timeoutMillis,
                openedMillis,
                nowMillis);
    }

    TransactionMetadata ended(long nowMillis) {
        return new TransactionMetadata(
                holder,
                former,
                signer,
                phase == TransactionPhase.COMMITTING ? TransactionPhase.COMMITTED : TransactionPhase.ABORTED,
                serial,
                TransactionPartitions.EMPTY,
                timeoutMillis,
                openedMillis,
                nowMillis);
    }

    /** It gets a start of its own, as in Kafka, by which an operator can tell it from the one before, which may have committed. */
    TransactionMetadata abortedUnopened(long nowMillis) {
        long startMillis = Math.max(nowMillis, openedMillis + 1);
        return new TransactionMetadata(
                holder,
                former,
                signer,
                TransactionPhase.ABORTED,
                serial,
                TransactionPartitions.EMPTY,
                timeoutMillis,
                startMillis,
                nowMillis);
    }

    /** With no transaction behind it, as a producer that has just started expects. */
    TransactionMetadata afresh(int newTimeoutMillis, long nowMillis) {
        return new TransactionMetadata(
                holder,
                former,
                signer,
                TransactionPhase.NONE,
                serial,
                TransactionPartitions.EMPTY,
                newTimeoutMillis,
                -1,
                nowMillis);
    }

    /** The last epoch is for markers alone, so that they can always fence. */
    TransactionMetadata atNextEpoch(boolean sameProducer, LongSupplier newIds) {
        ProducerIdAndEpoch next = new ProducerIdAndEpoch(holder.id(), (short) (holder.epoch() + 1));
        return new TransactionMetadata(
                next.epoch() < Short.MAX_VALUE ? next : new ProducerIdAndEpoch(newIds.getAsLong(), (short) 0),
                sameProducer ? holder : ProducerIdAndEpoch.NONE,
                next,
                phase,
                serial,
                scope,
                timeoutMillis,
                openedMillis,
                changedMillis);
    }

    /** Why a request under this identity is refused, if it is. */
    ErrorCode check(ProducerIdAndEpoch sender) {
        if (sender.equals(holder)) {
            return ErrorCode.NONE;
        }
        return sender.id() == holder.id() || sender.id() == signer.id()
                ? ErrorCode.PRODUCER_FENCED
                : ErrorCode.INVALID_PRODUCER_ID_MAPPING;
    }

    /** Roughly. */
    long heapBytes(String id) {
        return 400L + 2L * id.length() + 100L * scope.partitions().size();
    }

    Marker marker(int coordinatorEpoch) {
        return new Marker(signer.id(), signer.epoch(), phase == TransactionPhase.COMMITTING, coordinatorEpoch, serial);
    }

    void write(MessageWriter out) {
        Stream.of(holder, former, signer).forEach(identity -> identity.write(out));
        out.writeInt8(phase.code());
        out.writeInt64(serial);
        scope.write(out);
        out.writeInt32(timeoutMillis);
        out.writeInt64(openedMillis);
        out.writeInt64(changedMillis);
    }
}
