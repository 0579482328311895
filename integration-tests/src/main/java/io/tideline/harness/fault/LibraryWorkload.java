package io.tideline.harness.fault;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.history.RecordingLibrary;
import io.tideline.harness.wire.Requests;

/** Tideline's own client, on a topic of its own. */
final class LibraryWorkload implements Workload {
    private static final int PARTITIONS = 3;

    private final Cluster cluster;
    private final String topic;
    private final RecordingLibrary clients;

    LibraryWorkload(Cluster cluster, String topic) {
        this.cluster = cluster;
        this.topic = topic;
        cluster.topics().create(Requests.topic(topic, PARTITIONS, 3));
        clients = new RecordingLibrary(cluster.bootstrapServers(), topic, PARTITIONS);
    }

    @Override
    public String topic() {
        return topic;
    }

    @Override
    public void audit() {
        clients.awaitProgress();
    }

    @Override
    public String finish() {
        String figures = clients.finish();
        cluster.topics().delete(topic);
        return figures;
    }

    @Override
    public void close() {
        clients.close();
    }
}
