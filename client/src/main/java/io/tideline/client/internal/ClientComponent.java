package io.tideline.client.internal;

/** A producer, a consumer or the admin, as its {@code Tideline} sees it. */
public interface ClientComponent {
    void close();

    /** What records that are not acknowledged hold. */
    default int bufferedBytes() {
        return 0;
    }
}
