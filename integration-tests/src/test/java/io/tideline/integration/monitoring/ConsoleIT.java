package io.tideline.integration.monitoring;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Members;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TextRecords;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.Web;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.openqa.selenium.Keys;

@TidelineOnly("Kafka has no console")
@Slow
class ConsoleIT extends InABrowser {
    private static final String MARKUP =
            "<img src=x onerror=\"document.title='taken'\"><script>document.title='taken'</script>&amp;";

    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.ofProcesses(MonitoringIT.SPEC);

    @Test
    void theGridFollowsAFailoverAndTheElectionThatEndsIt(Cluster cluster) throws IOException {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(Batches.batch("a", "b", "c"));
        ClusterNode victim = partition.node();
        ClusterNode watcher = cluster.nodesOtherThan(victim).get(0);
        String cell = "#grid td[data-node='%d']".formatted(victim.id());
        browser.open(watcher, "/topic?topic=" + partition.topic());
        assertThat(browser.texts(cell + " .leader .star")).hasSize(1);
        assertThat(browser.texts("#grid .in-sync")).hasSize(2);
        browser.await("#grid .end", "3");

        victim.kill();
        browser.await(cell, "Down");
        browser.await(
                "#grid td[data-node='%d']"
                        .formatted(cluster.topics().leader(partition.topic(), 0).id()),
                "Leader");
        browser.await("#summary", "Under-replicated");
        browser.screenshot("failover");
        assertThat(Web.of(watcher).text("/"))
                .contains(
                        "Node %d is down, and a replica is missing".formatted(victim.id()),
                        "Node %d is down: nothing listens".formatted(victim.id()))
                .containsPattern("Node \\d leads [^:]*: node %d is down".formatted(victim.id()));

        victim.revive();
        browser.await(cell, "In sync");
        browser.await("#summary a", "Elect preferred leaders");
        browser.press("Elect preferred leaders");
        browser.await("#question", "Hand 1 partition back");
        assertThat(cluster.topics().leader(partition.topic(), 0)).isNotEqualTo(victim);
        browser.press("Confirm");
        browser.await("#notice", "elected");
        browser.await(cell, "Leader");
    }

    @Test
    void aPageSaysWhenItsNodeIsGoneAndGoesOnWhenItIsBack(Cluster cluster) throws IOException {
        ClusterNode node = cluster.nodesOtherThan(cluster.controller()).get(0);
        browser.open(node, "/");
        browser.await("#health", "The cluster is healthy");
        assertThat(browser.texts(".chart canvas")).hasSize(2);
        assertThat(browser.texts("#nodes td")).containsOnlyOnce("Controller");
        Object light = browser.script("return getComputedStyle(document.body).backgroundColor");
        browser.press("Dark");
        assertThat(browser.script("return getComputedStyle(document.body).backgroundColor"))
                .isNotEqualTo(light);

        node.kill();
        browser.await("#unreachable", "Node %d does not answer".formatted(node.id()));
        browser.screenshot("unreachable");
        browser.press("Light");

        node.revive();
        waitFor("the warning to go").until(() -> browser.texts("#unreachable"), List::isEmpty);
    }

    @Test
    void aTopicIsCreatedOnlyOnceConfirmedAndAMistakeLosesNothingTyped(Cluster cluster) throws IOException {
        String name = Names.fresh("made");
        Web web = Web.of(cluster.node(2));
        browser.open(cluster.node(2), "/topics");
        browser.press("Create a topic");
        browser.await("h1", "Create a topic");
        browser.type("name", name);
        browser.type("partitions", "4");
        browser.type("settings", "cleanup.policy = compact\n");
        browser.type("replicas", "5", Keys.ENTER);
        browser.await("[role=alert]", "3 nodes");
        browser.screenshot("refusal");

        browser.retype("replicas", "2");
        browser.press("Review");
        browser.await("#question", name);
        browser.screenshot("confirmation");
        assertThat(web.get("/topic?topic=" + name).statusCode()).isEqualTo(404);
        browser.press("Confirm");

        browser.await("#summary", "4 partitions, with 2 replicas");
        assertThat(browser.texts("dt, dd")).containsExactly("cleanup.policy", "compact");
        assertThat(cluster.topics().partitions(name)).hasSize(4);
    }

    @Test
    void markupInARecordIsSentAsTypedAndShownAsText(Cluster cluster) throws IOException {
        RawPartition partition = RawPartition.create(cluster);
        String value = "\n " + MARKUP + "\nzwölf ";
        browser.open(cluster.nodesOtherThan(partition.node()).get(0), "/send-record?topic=" + partition.topic());
        browser.type("value", value);
        browser.type("key", MARKUP);
        browser.type("headers", "<i>h</i>=<b>v</b>");
        browser.press("Review");
        browser.await("#question", "partition 0");
        browser.press("Change");
        browser.await("label", "Value");
        browser.press("Review");
        browser.await("dd", MARKUP);
        assertThat(partition.endOffset()).isZero();
        browser.press("Confirm");

        browser.await("#notice", "written");
        assertThat(Batches.values(partition.fetch(0))).containsExactly(value);
        assertThat(browser.texts(".key, .value, .header")).containsExactly(MARKUP, value.strip(), "<i>h</i>: <b>v</b>");
        assertThat(browser.script("return document.querySelectorAll('main img, main script, #records b').length"))
                .isEqualTo(0L);
        assertThat(browser.script("return document.title")).isNotEqualTo("taken");
        browser.screenshot("markup");
    }

    @Test
    void liveRecordsArriveAndJsonKeepsItsDigits(Cluster cluster) throws IOException {
        RawPartition partition = RawPartition.create(cluster);
        browser.open(cluster.node(1), "/records?format=json&topic=" + partition.topic());
        browser.await("#records", "No records yet");
        browser.screenshot("empty");

        partition.append(Batches.batch("{\"id\":9007199254740993,\"in\":[\"a,{\",{}]}", "plain"));

        browser.await(".value", "{\n  \"id\": 9007199254740993,\n  \"in\": [\n    \"a,{\",\n    {}\n  ]\n}");
        assertThat(browser.texts(".value").get(0)).startsWith("plain").contains("not JSON");
    }

    @Test
    void aGroupShowsItsMembersAndLagAndIsResetOnlyWhenIdle(Cluster cluster) throws IOException {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(Batches.batch("a", "b", "c"));
        RawGroup group = RawGroup.find(cluster, MARKUP);
        assertThat(group.commit(partition.topic(), 1)).isEqualTo(Errors.NONE);
        ClusterNode other = cluster.nodesOtherThan(group.node()).get(0);
        browser.open(other, "/groups");
        browser.press(MARKUP.substring(0, 80) + "…");
        browser.await("h1", MARKUP);
        browser.await("#figures .figure", "2 offsets");

        try (Members members = new Members(cluster, group.id())) {
            Members.Member ann = members.add("<u>ann</u>", partition.topic(), Map.of("enable.auto.commit", false));
            members.awaitSharing(1, ann);
            browser.await("#members", partition.topic() + ": 0");
            browser.await("#members th", "<u>ann</u>");
            browser.await("#rebalance", "joined");
            browser.screenshot("group");
            assertThat(Web.textOf(Web.of(other)
                            .post(
                                    "/reset-offsets",
                                    "group",
                                    group.id(),
                                    "topic",
                                    partition.topic(),
                                    "offsets",
                                    "0.0",
                                    "step",
                                    "confirm")))
                    .contains("Stop its consumers first");
            ann.close();
        }

        browser.await("#summary", "Reset offsets");
        browser.press("Reset offsets");
        browser.await("label", "Go on from");
        browser.type("to", "The end");
        browser.press("Review");
        browser.await("dd", "from 1 to 3");
        partition.append(Batches.batch("too late to be skipped"));
        browser.press("Confirm");

        browser.await("#notice", "reset");
        assertThat(group.committed(partition.topic())).isEqualTo(3);
    }

    @Test
    void theLogGivesCausesAndSaysNothingInASteadyState(Cluster cluster) {
        String topic = Names.fresh("many");
        cluster.topics()
                .create(new CreateTopicsRequestData.CreatableTopic()
                        .setName(topic)
                        .setNumPartitions(60)
                        .setReplicationFactor((short) 3));
        ClusterNode controller = cluster.controller();
        ClusterNode victim = cluster.nodesOtherThan(controller).get(0);
        int before = controller.process().output().size();
        victim.kill();
        cluster.awaitMembership();
        cluster.heal();
        cluster.nodes()
                .forEach(node -> waitFor("health")
                        .until(() -> Web.of(node).text("/"), page -> page.contains("The cluster is healthy")));

        assertThat(controller.process().output().stream().skip(before))
                .anyMatch(line -> line.matches(
                        ".*Node \\d leads \\d+ partitions, such as .*: node %d is down".formatted(victim.id())))
                .anyMatch(line -> line.matches(
                        ".*Node %d is out of sync for \\d+ partitions, such as .*: it is down".formatted(victim.id())))
                .anyMatch(line -> line.matches(".*Node %d is in sync for .*: it has caught up".formatted(victim.id())));

        Supplier<List<String>> lines = () -> cluster.nodes().stream()
                .flatMap(node -> node.process().output().stream())
                .toList();
        List<String> settled = lines.get();
        TextRecords.spread(cluster, topic, "a", "b");
        assertThat(TextRecords.committed(cluster, topic)).hasSize(120);
        cluster.nodes().forEach(node -> Web.of(node).samples());
        assertThat(lines.get()).isEqualTo(settled);
    }
}
