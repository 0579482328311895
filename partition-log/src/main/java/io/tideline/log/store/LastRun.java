package io.tideline.log.store;

import java.io.IOException;

/** What is known, from outside a store's own files, of how they were left. */
public interface LastRun {
    enum Ending {
        /** No record can have been written here. */
        NEVER_USED,
        /** The last checkpoint holds everything. */
        CLEAN,
        UNCLEAN
    }

    Ending ending();

    /** Records that changes which were durable are gone. This must itself be durable: recovery then moves the evidence. */
    void onLoss() throws IOException;
}
