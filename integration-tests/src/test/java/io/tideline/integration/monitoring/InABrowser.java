package io.tideline.integration.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.integration.fixture.Names;
import java.util.Map;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/** Gives a class of tests one browser, and fails a test in which a script failed or the security policy was breached. */
abstract class InABrowser {
    static Browser browser;

    @BeforeAll
    static void startBrowser() {
        browser = new Browser();
    }

    @AfterAll
    static void stopBrowser() {
        if (browser != null) {
            browser.close();
            browser = null;
        }
    }

    @AfterEach
    void noScriptFailedAndNoPolicyWasBreached() {
        assertThat(browser.faults()).isEmpty();
    }

    /** With three replicas. */
    static String createTopic(Cluster cluster, int partitions, Map<String, String> settings) {
        CreateTopicsRequestData.CreatableTopic topic = new CreateTopicsRequestData.CreatableTopic()
                .setName(Names.fresh("shown"))
                .setNumPartitions(partitions)
                .setReplicationFactor((short) 3);
        settings.forEach((name, value) -> topic.configs()
                .add(new CreateTopicsRequestData.CreatableTopicConfig()
                        .setName(name)
                        .setValue(value)));
        cluster.topics().create(topic);
        return topic.name();
    }
}
