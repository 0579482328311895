package io.tideline.testkit;

import static io.tideline.testkit.Workload.TIMEOUT;
import static io.tideline.testkit.Workload.TOPIC;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.history.Entry;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class ContentsTest {
    @Test
    @TidelineTest(nodes = 1)
    void contentsBeginAtTheStartOfTheLog(TestCluster cluster) {
        // The records linger, so that the first deletion ends inside their batch.
        try (Workload workload = new Workload(cluster, 1, Map.of("linger.ms", 200));
                Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.bootstrapServers()))) {
            workload.send(0);
            workload.send(0);
            workload.send(0);
            workload.write();

            deleteBefore(2, admin);
            assertThat(cluster.contents(TOPIC)).extracting(Entry::value).containsExactly("order 2", "order 3");

            deleteBefore(4, admin);
            assertThat(cluster.contents(TOPIC)).isEmpty();
        }
    }

    private static void deleteBefore(long offset, Admin admin) {
        assertThat(admin.deleteRecords(Map.of(new TopicPartition(TOPIC, 0), RecordsToDelete.beforeOffset(offset)))
                        .all())
                .succeedsWithin(TIMEOUT);
    }
}
