package io.tideline.broker.machine;

import io.tideline.log.disk.Disk;
import io.tideline.metadata.quorum.QuorumEnvironment;

/** All the places where a test kit or a launcher comes between a node and its machine. The defaults change nothing. */
public interface Machine extends QuorumEnvironment {
    Machine REAL = new Machine() {};

    /** The disk for journal, segments and checkpoint. */
    default Disk disk(Disk real) {
        return real;
    }

    default LogLevels logLevels() {
        return LogLevels.NONE;
    }
}
