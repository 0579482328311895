package io.tideline.integration.monitoring;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Commands;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.Web;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;

@TidelineOnly("Kafka has no console")
@Slow
class ConsoleTopicsIT extends InABrowser {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.ofProcesses(MonitoringIT.SPEC);

    @Test
    void healthGoesOnWhileTextIsSelectedAndLeadsToWhatIsWrong(Cluster cluster) throws IOException {
        ClusterNode watcher = cluster.controller();
        ClusterNode victim = cluster.nodesOtherThan(watcher).get(0);
        String prefix = Names.fresh("listed");
        Commands commands = new Commands(cluster.bootstrapServers());
        cluster.topics().create(Requests.topicOn(prefix + "-a-fine", watcher.id()));
        commands.run("topic create %s-b-short --partitions 2 --replicas 3".formatted(prefix));
        cluster.topics().create(Requests.topicOn(prefix + "-c-lost", victim.id()));
        browser.open(watcher, "/");
        browser.await("#health", "The cluster is healthy");
        browser.script("getSelection().selectAllChildren(document.getElementById('main'))");

        victim.kill();
        browser.await("#health", "Node %d is down".formatted(victim.id()));
        browser.await("#nodes", "Down");
        browser.await("#events .paused", "Paused while text is selected");
        browser.screenshot("paused");
        browser.script("getSelection().removeAllRanges()");
        browser.await("#events", "Node %d is down".formatted(victim.id()));
        browser.awaitExactly(".paused");

        browser.open(watcher, browser.linkOf("with something wrong") + "&filter=" + prefix);
        browser.awaitExactly("#topics tbody th", prefix + "-c-lost", prefix + "-b-short");
        browser.type("state", "In any state");
        browser.press("Filter");
        browser.awaitExactly("#topics tbody th", prefix + "-c-lost", prefix + "-b-short", prefix + "-a-fine");
        browser.screenshot("topics");
        cluster.heal();
        List.of("-a-fine", "-c-lost").forEach(suffix -> cluster.topics().delete(prefix + suffix));
    }

    @Test
    void withTwoNodesOfThreeGoneTheyAndTheirTopicsAreNotAnswering(Cluster cluster) throws IOException {
        String topic = createTopic(cluster, 3, Map.of());
        ClusterNode survivor = cluster.nodesOtherThan(cluster.controller()).get(0);
        browser.open(survivor, "/");
        ClusterNode controller = cluster.controller();
        List<ClusterNode> others = cluster.nodesOtherThan(survivor);

        // Frozen first, or the two that were left for a moment could mark the first as down.
        controller.freeze();
        others.stream().filter(node -> !node.equals(controller)).forEach(ClusterNode::kill);
        controller.kill();

        browser.await("#health", "are not answering");
        waitFor("the nodes' states")
                .untilAsserted(() -> assertThat(browser.texts("#nodes .badge"))
                        .containsExactlyInAnyOrder("✓ Up", "✕ Not answering", "✕ Not answering"));
        browser.screenshot("not-answering");
        browser.open(survivor, "/topics?filter=" + topic);
        browser.awaitExactly("#topics .badge", "✕ Not answering");
        browser.open(survivor, "/topic?topic=" + topic);
        browser.await("#summary", "Not answering");
        assertThat(browser.texts("#grid .down")).hasSize(6);
    }

    @Test
    void settingsShowAsTheyAreNowAndAnEditLeavesOthersChangesAlone(Cluster cluster) throws IOException {
        String topic = createTopic(cluster, 1, Map.of("segment.ms", "3600000", "retention.ms", "-1"));
        Commands commands = new Commands(cluster.bootstrapServers());
        browser.open(cluster.node(1), "/topics?filter=" + topic);
        browser.awaitExactly(".cleaning", "Kept for ever");
        browser.follow(topic);

        commands.run("topic alter %s --config cleanup.policy=compact,delete".formatted(topic));
        browser.await("#settings dd", "compact,delete");
        browser.press("Edit the settings");
        browser.await("label", "Its own settings");
        commands.run("topic alter %s --config segment.ms=7200000".formatted(topic));
        browser.retype("settings", "cleanup.policy=compact,delete\nsegment.ms=3600000\nretention.bites=1");
        browser.press("Review");
        browser.await("[role=alert]", "The nearest is 'retention.bytes'");
        browser.retype("settings", "cleanup.policy=compact,delete\nsegment.ms=3600000");
        browser.press("Review");
        browser.await("#question", "cannot be brought back");
        assertThat(browser.texts("dd"))
                .containsExactly("from -1 to 604800000, the default", "Compacted, and deleted after 7 days");
        browser.screenshot("edit-settings");
        browser.press("Confirm");

        browser.awaitExactly("#settings dt, #settings dd", "cleanup.policy", "compact,delete", "segment.ms", "7200000");
        browser.awaitExactly(".cleaning", "Compacted, and deleted after 7 days");
    }

    @Test
    void noElectionIsOfferedForANodeInMaintenance(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        Commands commands = new Commands(cluster.bootstrapServers());
        String cell = "#grid td[data-node='%d']".formatted(partition.node().id());
        commands.run("node maintenance " + partition.node().id());
        try {
            browser.open(cluster.node(1), "/");
            browser.await("#nodes", "Maintenance");
            browser.open(cluster.node(1), "/topic?topic=" + partition.topic());
            browser.await(cell, "In sync");

            assertThat(browser.texts("a")).contains("Records").doesNotContain("Elect preferred leaders");
            assertThat(Web.of(cluster.node(1)).text("/elect-leaders?topic=" + partition.topic()))
                    .contains("in maintenance");
        } finally {
            commands.run("node resume " + partition.node().id());
        }
    }

    @Test
    void afterAnActionItsNoticeGoesAwayAndBackRepeatsNothing(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        browser.open(cluster.node(1), "/send-record?topic=" + partition.topic());
        browser.type("value", "once");
        browser.type("key", "k", Keys.ENTER);
        browser.await("#question", "partition 0");
        browser.press("Confirm");
        browser.await("#notice", "written");
        assertThat(browser.script("return location.search").toString()).doesNotContain("done");
        browser.awaitExactly("#notice");

        for (int step = 0; step < 2; step++) {
            browser.back();
            browser.await("label", "Value");
            assertThat(browser.script("return document.querySelector('textarea').value"))
                    .isEqualTo("once");
        }
        assertThat(partition.endOffset()).isEqualTo(1);
    }
}
