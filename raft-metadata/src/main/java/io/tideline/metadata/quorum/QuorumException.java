package io.tideline.metadata.quorum;

import io.tideline.protocol.Endpoint;
import java.nio.file.Path;

/** A reason that a voter cannot run, in one sentence for its operator. */
public final class QuorumException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final boolean cannotListen;

    private QuorumException(String sentence, Throwable cause, boolean cannotListen) {
        super(sentence, cause);
        this.cannotListen = cannotListen;
    }

    static QuorumException unreadable(Path folder, Throwable cause) {
        return new QuorumException(
                "Cannot use the metadata log in %s (%s): mend the disk, or restore the data folder."
                        .formatted(folder, cause.getMessage()),
                cause,
                false);
    }

    static QuorumException cannotListen(Endpoint endpoint, Throwable cause) {
        return new QuorumException("Cannot listen on " + endpoint + ".", cause, true);
    }

    /** Whether the trouble is the port, not the disk. */
    public boolean isAboutListener() {
        return cannotListen;
    }
}
