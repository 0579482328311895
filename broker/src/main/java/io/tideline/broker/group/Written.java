package io.tideline.broker.group;

import io.tideline.broker.coordinator.CoordinatorLog.Outcome;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How a write ends, for one listener that may come later. Unlike a future, it hides nothing that the listener throws. */
final class Written {
    private @Nullable Outcome outcome;
    private Consumer<Outcome> listener = unheard -> {};

    static Written nothing() {
        Written written = new Written();
        written.end(Outcome.DONE);
        return written;
    }

    void end(Outcome how) {
        outcome = how;
        listener.accept(how);
    }

    void then(Consumer<Outcome> action) {
        if (outcome == null) {
            listener = action;
        } else {
            action.accept(outcome);
        }
    }
}
