package io.tideline.harness.fault;

/** Clients that go on beside a {@link Round}'s producer and consumer. A method throws if they have seen a promise broken. */
interface Workload extends AutoCloseable {
    /** The topic that holds what it stores. */
    String topic();

    /** Waits until the clients get on again after a fault, and judges what the present leaders hold. */
    void audit();

    /**
     * Waits until the cluster has done what the workload is there to see, stops the clients, and deletes what it created.
     *
     * @return what happened, in figures
     */
    String finish();

    @Override
    void close();
}
