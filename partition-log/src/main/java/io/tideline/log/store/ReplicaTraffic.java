package io.tideline.log.store;

/** The bytes of records that clients have written to one replica and read from it. Owned by the event loop. */
public final class ReplicaTraffic {
    private long producedBytes;
    private long fetchedBytes;

    public void onProduced(int bytes) {
        producedBytes += bytes;
    }

    public void onFetched(int bytes) {
        fetchedBytes += bytes;
    }

    public long producedBytes() {
        return producedBytes;
    }

    public long fetchedBytes() {
        return fetchedBytes;
    }
}
