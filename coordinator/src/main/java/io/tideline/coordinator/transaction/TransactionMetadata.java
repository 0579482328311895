package io.tideline.coordinator.transaction;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.record.Marker;
import io.tideline.protocol.wire.MessageReader;
import io.tideline.protocol.wire.MessageWriter;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/**
 * The immutable state of one transactional id.
 *
 * @param holder the current producer id and epoch, which the producer must send
 * @param former the id and epoch before the last bump, with which the producer may retry that request or recover. It is
 *     {@code NONE} once another producer has taken over.
 * @param signer the id and epoch in the markers. It differs from {@code holder} only when the epochs of an id have run
 *     out.
 * @param serial the number of transactions that have been opened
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

    /** Adds partitions to the transaction, and opens one if none is open. */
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

    /**
     * Aborts a transaction that was never opened. As in Kafka it gets its own start time, by which an operator can tell
     * it from the previous one, which may have committed.
     */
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

    /** Resets to the empty state, as a producer that has just started expects. */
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

    /**
     * Bumps the epoch. The maximum epoch is reserved for markers, so that they can always fence; the producer gets a
     * new id instead.
     */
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

    /** The error for a request with this producer id and epoch, or {@code NONE}. */
    ErrorCode check(ProducerIdAndEpoch sender) {
        if (sender.equals(holder)) {
            return ErrorCode.NONE;
        }
        return sender.id() == holder.id() || sender.id() == signer.id()
                ? ErrorCode.PRODUCER_FENCED
                : ErrorCode.INVALID_PRODUCER_ID_MAPPING;
    }

    /** Breaks an invariant unless {@code next} may be stored after this state. */
    void checkSuccessor(TransactionMetadata next) {
        Invariant.check(phase.mayPrecede(next.phase), "a transaction made an illegal transition");
        Invariant.check(
                next.holder.id() != holder.id() || next.holder.epoch() >= holder.epoch(),
                "a producer's epoch went back");
        boolean opens = phase != TransactionPhase.OPEN && next.phase == TransactionPhase.OPEN;
        Invariant.check(next.serial == (opens ? serial + 1 : serial), "a transaction has the wrong serial");
    }

    /** An estimate. */
    long heapBytes(String id) {
        return 400L + 2L * id.length() + 100L * scope.partitions().size();
    }

    Marker marker(int coordinatorEpoch) {
        Invariant.check(phase.isEnding(), "a marker was made for a transaction that is not ending");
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
