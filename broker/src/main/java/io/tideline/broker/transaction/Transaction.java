package io.tideline.broker.transaction;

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
public record Transaction(
        Identity holder,
        Identity former,
        Identity signer,
        Phase phase,
        long serial,
        Scope scope,
        int timeoutMillis,
        long openedMillis,
        long changedMillis) {

    static Transaction first(long producerId, int timeoutMillis, long nowMillis) {
        Identity holder = new Identity(producerId, (short) 0);
        return new Transaction(holder, Identity.NONE, holder, Phase.NONE, 0, Scope.EMPTY, timeoutMillis, -1, nowMillis);
    }

    static Transaction read(MessageReader in) {
        return new Transaction(
                Identity.read(in),
                Identity.read(in),
                Identity.read(in),
                Phase.of(in.readInt8()),
                in.readInt64(),
                Scope.read(in),
                in.readInt32(),
                in.readInt64(),
                in.readInt64());
    }

    /** Opens a transaction if none is, and adds to it. */
    Transaction including(Scope more, long nowMillis) {
        return phase == Phase.OPEN
                ? new Transaction(
                        holder, former, signer, phase, serial, scope.plus(more), timeoutMillis, openedMillis, nowMillis)
                : new Transaction(
                        holder,
                        Identity.NONE,
                        holder,
                        Phase.OPEN,
                        serial + 1,
                        more,
                        timeoutMillis,
                        nowMillis,
                        nowMillis);
    }

    Transaction decided(boolean commits, long nowMillis) {
        return new Transaction(
                holder,
                former,
                signer,
                commits ? Phase.COMMITTING : Phase.ABORTING,
                serial,
                scope,
                timeoutMillis,
                openedMillis,
                nowMillis);
    }

    Transaction ended(long nowMillis) {
        return new Transaction(
                holder,
                former,
                signer,
                phase == Phase.COMMITTING ? Phase.COMMITTED : Phase.ABORTED,
                serial,
                Scope.EMPTY,
                timeoutMillis,
                openedMillis,
                nowMillis);
    }

    /** It gets a start of its own, as in Kafka, by which an operator can tell it from the one before, which may have committed. */
    Transaction abortedUnopened(long nowMillis) {
        long startMillis = Math.max(nowMillis, openedMillis + 1);
        return new Transaction(
                holder, former, signer, Phase.ABORTED, serial, Scope.EMPTY, timeoutMillis, startMillis, nowMillis);
    }

    /** With no transaction behind it, as a producer that has just started expects. */
    Transaction afresh(int newTimeoutMillis, long nowMillis) {
        return new Transaction(
                holder, former, signer, Phase.NONE, serial, Scope.EMPTY, newTimeoutMillis, -1, nowMillis);
    }

    /** The last epoch is for markers alone, so that they can always fence. */
    Transaction atNextEpoch(boolean sameProducer, LongSupplier newIds) {
        Identity next = new Identity(holder.id(), (short) (holder.epoch() + 1));
        return new Transaction(
                next.epoch() < Short.MAX_VALUE ? next : new Identity(newIds.getAsLong(), (short) 0),
                sameProducer ? holder : Identity.NONE,
                next,
                phase,
                serial,
                scope,
                timeoutMillis,
                openedMillis,
                changedMillis);
    }

    /** Why a request under this identity is refused, if it is. */
    ErrorCode check(Identity sender) {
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
        return new Marker(signer.id(), signer.epoch(), phase == Phase.COMMITTING, coordinatorEpoch, serial);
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
