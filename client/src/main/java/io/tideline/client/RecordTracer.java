package io.tideline.client;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Hooks for a tracing library, around the sending and the processing of each record. They are called from many threads
 * and must not block. An exception from one is logged, and the record goes on.
 *
 * @see TidelineBuilder#tracer
 * @see ClientObservations
 */
public interface RecordTracer {
    /** The sending of one record. */
    @FunctionalInterface
    interface SendSpan {
        /** Called once, on any thread, with either a receipt or a failure. */
        void end(@Nullable Receipt receipt, @Nullable Throwable failure);
    }

    /** The processing of one record. */
    @FunctionalInterface
    interface ProcessSpan {
        /** Called once, on the thread that started it, with what the processing threw. */
        void end(@Nullable Throwable failure);
    }

    /**
     * Called on the thread that sends, before the serializers.
     *
     * @param headers those of the record, to which this call may add the trace's context
     */
    default SendSpan startSend(OutgoingRecord<?, ?> record, List<Header> headers) {
        return (receipt, failure) -> {};
    }

    /**
     * Called on the thread that is about to process the record, by {@link Consumer#trace} and for each step of
     * {@link TransactionalProducer#process}.
     *
     * @param group the consumer's, if it has one
     */
    default ProcessSpan startProcess(ReceivedRecord<?, ?> record, @Nullable String group) {
        return failure -> {};
    }
}
