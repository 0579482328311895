package io.tideline.client;

/** A producer, a consumer or the admin, as its {@link Tideline} sees it. */
interface Part {
    void close();

    /** What records that are not acknowledged hold. */
    default int bufferedBytes() {
        return 0;
    }
}
