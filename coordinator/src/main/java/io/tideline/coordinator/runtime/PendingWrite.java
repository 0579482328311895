package io.tideline.coordinator.runtime;

import io.tideline.coordinator.runtime.CoordinatorLog.Outcome;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How a write ends, for one listener that may come later. Unlike a future, it hides nothing that the listener throws. */
public final class PendingWrite {
    private @Nullable Outcome outcome;
    private Consumer<Outcome> listener = unheard -> {};

    public static PendingWrite nothing() {
        PendingWrite written = new PendingWrite();
        written.end(Outcome.DONE);
        return written;
    }

    public void end(Outcome how) {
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
