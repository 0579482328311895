package io.tideline.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.TestInstance;

@TidelineTest(nodes = 1, settings = "num.partitions=4")
class ClusterExtensionTest {
    private static final List<Path> FOLDERS = new CopyOnWriteArrayList<>();

    @AfterAll
    static void everyClusterWasClosed() {
        FOLDERS.forEach(folder -> assertThat(folder).doesNotExist());
    }

    @Nested
    class OwnCluster {
        private TestCluster before;

        @BeforeEach
        void take(TestCluster cluster) {
            before = cluster;
            FOLDERS.add(cluster.dataFolder(1));
        }

        @RepeatedTest(2)
        void isNewAndHasTheEnclosingClassesSettings(TestCluster cluster) throws Exception {
            assertThat(cluster).isSameAs(before);
            try (Admin admin = Admin.create(Map.of("bootstrap.servers", cluster.bootstrapServers()))) {
                NewTopic topic = new NewTopic("orders", Optional.empty(), Optional.empty());
                assertThat(admin.createTopics(List.of(topic))
                                .numPartitions("orders")
                                .get())
                        .isEqualTo(4);
            }
        }

        @AfterEach
        void isStillOpen(TestCluster cluster) {
            assertThat(cluster.isRunning(1)).isTrue();
        }
    }

    @Nested
    @TidelineTest(nodes = 1, shared = true)
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    class SharedCluster {
        @BeforeAll
        void createTopic(TestCluster cluster) {
            cluster.createTopic("orders", 1);
            FOLDERS.add(cluster.dataFolder(1));
        }

        @RepeatedTest(2)
        void keepsItsTopics(TestCluster cluster) {
            assertThat(cluster.awaitLeader("orders", 0)).isEqualTo(1);
        }
    }
}
