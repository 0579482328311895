package io.tideline.log.store;

import java.io.IOException;

/** How the store's last run ended, as recorded outside the store's own files. */
public interface LastRun {
    enum Ending {
        /** No record can have been written here. */
        NEVER_USED,
        /** The last checkpoint holds everything. */
        CLEAN,
        UNCLEAN
    }

    Ending ending();

    /**
     * Records that changes which were durable are gone. This must itself be durable: recovery then moves the damaged
     * files away.
     */
    void onLoss() throws IOException;
}
