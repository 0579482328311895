package io.tideline.client.internal;

/** A producer, a consumer or the admin, as its {@code Tideline} sees it. */
public interface ClientComponent {
    void close();

    /** The memory that its unacknowledged records hold. */
    default int bufferedBytes() {
        return 0;
    }
}
