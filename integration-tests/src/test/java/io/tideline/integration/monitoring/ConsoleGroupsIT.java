package io.tideline.integration.monitoring;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.integration.fixture.Batches;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Commands;
import io.tideline.integration.fixture.Members;
import io.tideline.integration.fixture.RawGroup;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.RawTransaction;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TextRecords;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.Web;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.openqa.selenium.Keys;

@TidelineOnly("Kafka has no console")
@Slow
class ConsoleGroupsIT extends InABrowser {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.ofProcesses(MonitoringIT.SPEC);

    @Test
    void aResetToATimeBehindAnOpenTransactionGivesWhatTheCommandGives(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        RawTransaction open = RawTransaction.start(cluster, true);
        open.append(partition, 0, "key", "open");
        long soon = (System.currentTimeMillis() / 60_000 + 2) * 60_000;
        partition.append(Batches.batchAt(Compression.NONE, soon - 1, soon, soon + 1, soon + 2));
        RawGroup group = RawGroup.fresh(cluster);
        assertThat(group.commit(partition.topic(), 0)).isEqualTo(Errors.NONE);

        browser.open(cluster.node(1), "/reset-offsets?group=" + group.id());
        browser.type("position", Instant.ofEpochMilli(soon).toString(), Keys.ENTER);
        browser.await("dd", "from 0 to 2");
        browser.press("Confirm");
        browser.await("#notice", "reset");

        assertThat(group.committed(partition.topic()))
                .isEqualTo(2)
                .isEqualTo(new Commands(cluster.bootstrapServers())
                        .json("group reset %s --since %s --dry-run".formatted(group.id(), Instant.ofEpochMilli(soon)))
                        .findValue("newOffset")
                        .asLong());
        open.end(false);
    }

    @Test
    void anOffsetThatIsTypedIsUsedAndOneThatTheListContradictsIsRefused(Cluster cluster) {
        RawPartition partition = RawPartition.create(cluster);
        partition.append(Batches.batch("a", "b", "c", "d"));
        RawGroup group = RawGroup.fresh(cluster);
        assertThat(group.commit(partition.topic(), 1)).isEqualTo(Errors.NONE);
        browser.open(cluster.node(1), "/reset-offsets?group=" + group.id());

        browser.type("position", "3", Keys.ENTER);
        browser.await("dd", "from 1 to 3");

        browser.press("Change");
        browser.await("label", "Go on from");
        browser.type("to", "The oldest");
        browser.press("Review");
        browser.await("[role=alert]", "The list and the box name different places");
    }

    @Test
    void aResetKeepsTheMetadataOfAnOffsetThatStaysAsTheCommandDoes(Cluster cluster) {
        String topic = createTopic(cluster, 2, Map.of());
        TextRecords.spread(cluster, topic, "a", "b");
        RawGroup inConsole = RawGroup.fresh(cluster);
        RawGroup byCommand = RawGroup.fresh(cluster);
        for (RawGroup group : List.of(inConsole, byCommand)) {
            group.commit(
                    group.commitRequest(
                            topic,
                            RawGroup.offset(0, 1).setCommittedMetadata("stays"),
                            RawGroup.offset(1, 2).setCommittedMetadata("moves")),
                    RawGroup.COMMIT_VERSION);
        }

        browser.open(cluster.node(1), "/reset-offsets?group=" + inConsole.id());
        browser.type("position", "1", Keys.ENTER);
        browser.await("dd", "from 2 to 1");
        browser.press("Confirm");
        browser.await("#notice", "reset");
        new Commands(cluster.bootstrapServers()).run("group reset %s --to-offset 1 --yes".formatted(byCommand.id()));

        for (RawGroup group : List.of(inConsole, byCommand)) {
            assertThat(List.of(group.fetch(topic, 0), group.fetch(topic, 1)))
                    .extracting(commit -> commit.committedOffset() + ":" + commit.metadata())
                    .containsExactly("1:stays", "1:");
        }
    }

    @Test
    void aResetOfManyPartitionsSaysHowManyItDoesNotList(Cluster cluster) {
        String topic = createTopic(cluster, 53, Map.of());
        RawGroup group = RawGroup.fresh(cluster);
        assertThat(group.commit(topic, 0)).isEqualTo(Errors.NONE);
        browser.open(cluster.node(1), "/reset-offsets?group=" + group.id());

        browser.type("position", "0", Keys.ENTER);

        browser.await("dd", "3 more partitions");
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void lagCountsThePartitionsThatHaveNoOffsetAsTheCommandDoes(String protocol, Cluster cluster) throws IOException {
        String topic = createTopic(cluster, 3, Map.of());
        TextRecords.spread(cluster, topic, "a", "b", "c", "d");
        RawGroup group = RawGroup.fresh(cluster);
        Commands commands = new Commands(cluster.bootstrapServers());
        ClusterNode other = cluster.nodesOtherThan(group.node()).get(0);

        try (Members members = new Members(cluster, group.id())) {
            Members.Member ann =
                    members.add("ann", topic, Map.of("enable.auto.commit", false, "group.protocol", protocol));
            members.awaitSharing(3, ann);
            browser.open(other, "/group?group=" + group.id());
            browser.await("#figures .figure", "12 offsets");
            assertThat(lagInMetrics(group)).isEqualTo(12);

            ann.consumer().commitSync(Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(4)));
            browser.awaitExactly("#offsets .offset", "4", "none", "none");
            browser.await("#figures .figure", "8 offsets");
            browser.await("#summary", "1 member, %s protocol".formatted(protocol));
            browser.await("#members", topic + ": 0–2");
            assertThat(browser.texts("#offsets bdi")).containsExactly("ann", "ann", "ann");
            assertThat(browser.texts("#summary a")).isEmpty();
            browser.screenshot("group-" + protocol);
            assertThat(lagInMetrics(group)).isEqualTo(8);
            assertThat(commands.json("group describe " + group.id()).get("lag").asLong())
                    .isEqualTo(8);
            ann.close();
        }

        browser.await("#summary a", "Reset offsets");
        assertThat(lagInMetrics(group)).isEqualTo(8);
        browser.open(other, "/groups?filter=" + group.id());
        assertThat(browser.texts("#groups td")).contains(protocol, topic, "8");
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void lagCountsATopicThatTheLastMembersReadAndNeverCommittedIn(String protocol, Cluster cluster) throws IOException {
        String committedIn = createTopic(cluster, 1, Map.of());
        String neverCommittedIn = createTopic(cluster, 1, Map.of());
        TextRecords.spread(cluster, neverCommittedIn, "a", "b", "c");
        RawGroup first = RawGroup.fresh(cluster);
        Commands commands = new Commands(cluster.bootstrapServers());
        try (Members members = new Members(cluster, first.id())) {
            Members.Member ann =
                    members.add("ann", committedIn, Map.of("enable.auto.commit", false, "group.protocol", protocol));
            ann.consumer().subscribe(List.of(committedIn, neverCommittedIn));
            waitFor("both topics to be assigned").until(() -> {
                ann.consumer().poll(Duration.ofMillis(5));
                return ann.consumer().assignment().size() == 2;
            });
            ann.consumer().commitSync(Map.of(new TopicPartition(committedIn, 0), new OffsetAndMetadata(0)));
            ann.close();
        }
        assertThat(lagInMetrics(first)).isEqualTo(3);

        commands.run("node maintenance " + first.node().id());
        RawGroup moved = waitFor("another coordinator")
                .until(() -> RawGroup.find(cluster, first.id()), group -> group.node() != first.node());

        JsonNode described = commands.json("group describe " + moved.id());
        assertThat(described.get("members")).isEmpty();
        assertThat(described.get("lag").asLong()).isEqualTo(3);
        browser.open(moved.node(), "/group?group=" + moved.id());
        browser.await("#figures .figure", "3 offsets");
        assertThat(commands.json("group reset %s --to-latest --dry-run".formatted(moved.id()))
                        .findValuesAsText("topic"))
                .containsExactlyInAnyOrder(committedIn, neverCommittedIn);
        browser.open(moved.node(), "/groups?filter=" + moved.id());
        assertThat(browser.texts("#groups td")).contains("3");
        assertThat(Web.of(moved.node()).text("/reset-offsets?group=" + moved.id()))
                .contains(committedIn, neverCommittedIn);
        commands.run("node resume " + first.node().id());
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void lagLeavesOutATopicThatTheGroupDroppedWithoutACommit(String protocol, Cluster cluster) {
        String kept = createTopic(cluster, 1, Map.of());
        String dropped = createTopic(cluster, 1, Map.of());
        TextRecords.spread(cluster, kept, "a");
        TextRecords.spread(cluster, dropped, "a", "b", "c");
        RawGroup group = RawGroup.fresh(cluster);
        try (Members members = new Members(cluster, group.id())) {
            Members.Member ann =
                    members.add("ann", dropped, Map.of("enable.auto.commit", false, "group.protocol", protocol));
            members.awaitSharing(1, ann);
            assertThat(lagInMetrics(group)).isEqualTo(3);

            ann.consumer().subscribe(List.of(kept));
            waitFor("the other topic alone to count").until(() -> {
                ann.consumer().poll(Duration.ofMillis(5));
                return lagInMetrics(group) == 1;
            });

            assertThat(new Commands(cluster.bootstrapServers())
                            .json("group describe " + group.id())
                            .get("lag")
                            .asLong())
                    .isEqualTo(1);
            browser.open(group.node(), "/group?group=" + group.id());
            browser.await("#figures .figure", "1 offset");
        }
    }

    private static double lagInMetrics(RawGroup group) {
        return Web.of(group.node()).samples().stream()
                .filter(line -> line.startsWith("tideline_group_lag_records{group=\"%s\"".formatted(group.id())))
                .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' '))))
                .sum();
    }
}
