package io.tideline.metadata.quorum;

import io.tideline.protocol.Endpoint;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A reason that a voter cannot run, in one sentence for its operator. */
public final class QuorumException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private enum Kind {
        DISK,
        LISTENER,
        DISMISSAL
    }

    private final Kind kind;

    private QuorumException(String sentence, @Nullable Throwable cause, Kind kind) {
        super(sentence, cause);
        this.kind = kind;
    }

    static QuorumException unreadable(Path folder, Throwable cause) {
        return new QuorumException(
                "Cannot use the metadata log in %s (%s): repair the disk, or restore the data folder."
                        .formatted(folder, cause.getMessage()),
                cause,
                Kind.DISK);
    }

    static QuorumException cannotListen(Endpoint endpoint, Throwable cause) {
        return new QuorumException("Cannot listen on " + endpoint + ".", cause, Kind.LISTENER);
    }

    static QuorumException dismissed() {
        return new QuorumException(
                "Ratis has shut this node's voter down: start the node again.", null, Kind.DISMISSAL);
    }

    /** Whether Ratis has stopped with no fault reported, as it does on finding that it has been removed. */
    public boolean isDismissal() {
        return kind == Kind.DISMISSAL;
    }

    /** Whether the trouble is the port, not the disk. */
    public boolean isAboutListener() {
        return kind == Kind.LISTENER;
    }
}
