package io.tideline.broker.machine;

import io.tideline.log.disk.Disk;
import io.tideline.metadata.quorum.QuorumEnvironment;

/** The hooks by which a test kit or a launcher replaces parts of a node's environment. The defaults change nothing. */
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
