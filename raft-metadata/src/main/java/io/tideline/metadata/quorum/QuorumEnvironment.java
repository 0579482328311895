package io.tideline.metadata.quorum;

import io.tideline.protocol.Endpoint;

/** The hooks by which a test kit injects network and disk faults. The defaults change nothing. */
public interface QuorumEnvironment {

    /** The address to dial for another node's peer or Ratis listener. */
    default Endpoint route(Endpoint listener) {
        return listener;
    }

    /** Called before metadata is synced, on a thread that may wait for a disk. */
    default void beforeSync() {}
}
