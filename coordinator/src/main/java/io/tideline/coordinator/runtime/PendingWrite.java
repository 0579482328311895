package io.tideline.coordinator.runtime;

import io.tideline.coordinator.runtime.CoordinatorLog.Outcome;
import io.tideline.protocol.Invariant;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The outcome of a write, for one listener that may be added later. Unlike a future, it does not swallow what the
 * listener throws.
 */
public final class PendingWrite {
    private @Nullable Outcome outcome;
    private Consumer<Outcome> listener = unheard -> {};

    public static PendingWrite nothing() {
        PendingWrite written = new PendingWrite();
        written.end(Outcome.DONE);
        return written;
    }

    public void end(Outcome how) {
        Invariant.check(outcome == null, "a write ended twice");
        outcome = how;
        listener.accept(how);
    }

    public void then(Consumer<Outcome> action) {
        if (outcome == null) {
            listener = action;
        } else {
            action.accept(outcome);
        }
    }
}
