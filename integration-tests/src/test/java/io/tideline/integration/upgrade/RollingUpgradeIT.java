package io.tideline.integration.upgrade;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.certificates.CertificateAuthority;
import io.tideline.certificates.TlsFiles;
import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.ClusterSpec;
import io.tideline.harness.cluster.MixedReleases;
import io.tideline.harness.cluster.PreviousRelease;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.fault.Round;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.PortBlock;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.Commands;
import io.tideline.integration.fixture.KafkaTool;
import io.tideline.integration.fixture.Prerequisites;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.Web;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.tools.FeatureCommand;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Follows docs/upgrades.md on real processes, from the previous release to this one, under every workload of the fault runs. */
@Slow
@TidelineOnly("Releases and cluster versions are Tideline's own")
@ExtendWith(WorkspaceExtension.class)
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class RollingUpgradeIT {
    private static final String NEW = System.getProperty("tideline.version");
    private static final String OLD = PreviousRelease.NAME;
    private static final String TOPIC = "orders";
    private static final String CHANGED_TOPIC = "restless";
    private static final List<String> INTERNAL_TOPICS = List.of("__consumer_offsets", "__transaction_state");
    private static final String CONSOLE_USER = "user-0";
    private static final String NEW_SETTING = "retention.timestamp.type";
    private static final int REFUSED = 1;

    /** Leaves two cores enough to start nodes and run commands beside the workloads. */
    private static final int RECORDS_PER_SECOND = 100;

    /** Most of the 2,048 entries after which a voter takes a snapshot. They are written far faster before the load. */
    private static final int EARLY_ENTRIES = 1_700;

    private static final ClusterSpec THREE_NODES = ClusterSpec.ofNodes(3)
            .with("log.cleaner.backoff.ms", 500)
            .with("offsets.topic.num.partitions", 3)
            .with("transaction.state.log.num.partitions", 2)
            .with("group.consumer.heartbeat.interval.ms", 200)
            .with("group.consumer.session.timeout.ms", 6000)
            .with("super.users", "User:ANONYMOUS;User:" + CONSOLE_USER);

    private final AdminCalls admin = new AdminCalls();
    private PortBlock loginPorts;
    private MixedReleases releases;
    private Cluster cluster;
    private Commands commands;
    private Round round;

    @BeforeAll
    static void requireHistory() {
        Prerequisites.requirePreviousRelease();
    }

    @Test
    void inTheClearAndFinalizedOnRequest(Workspace workspace) throws Exception {
        upgrade(workspace, THREE_NODES, "--finalize");
    }

    @Test
    void withTlsBetweenNodesAndFinalizedAutomatically(Workspace workspace) throws Exception {
        TlsFiles tls = CertificateAuthority.generate()
                .forNode(List.of(PortBlock.HOST), Duration.ofDays(9))
                .writeTo(workspace.root(), "node");
        upgrade(
                workspace,
                THREE_NODES
                        .with("peer.ssl.certificate.location", tls.certificate())
                        .with("peer.ssl.key.location", tls.key())
                        .with("peer.ssl.ca.location", tls.authorities()),
                "--resume");
    }

    private void upgrade(Workspace workspace, ClusterSpec spec, String lastStep) throws Exception {
        loginPorts = workspace.reservePorts();
        releases = new MixedReleases(
                node -> Map.of(
                        "listeners",
                        "PLAINTEXT://%s,SASL_PLAINTEXT://%s"
                                .formatted(node.address(node.ports().client()), loginAddressOf(node.id()))),
                List.of("TIDELINE_CFG_UPGRADE_FINALIZE_DELAY_MS=1"));
        cluster = Cluster.start(releases, spec, workspace);
        commands = new Commands(cluster.bootstrapServers());
        writeEarlyEntries();
        try (Round load = new Round(cluster, TOPIC, new Random(1), RECORDS_PER_SECOND)) {
            round = load;
            round.addWorkloads();
            round.addConsumerProtocolGroup();
            admin.sendRoundTo(cluster.node(1));
            awaitReleasesShown();

            ClusterNode canary = upgradeOneNodeUnderAnOldController();
            upgradeAnotherAndHoldUnderANewController();
            goBackAndForth(canary);
            upgradeTheLastAfterAKill();
            finalizeWith(lastStep);
            oldReleaseStaysOut(canary);

            round.finish(System.out::println).assertIntact();
        }
        cluster.requireNoCrash();
    }

    private void writeEarlyEntries() {
        cluster.topics().create(Requests.topic(CHANGED_TOPIC, 1, 3));
        ClusterNode controller = cluster.controller();
        for (int change = 0; change < EARLY_ENTRIES; change++) {
            writeEntry(controller, change);
        }
    }

    private static void writeEntry(ClusterNode controller, int change) {
        AdminCalls.set(controller, CHANGED_TOPIC, "segment.bytes", Integer.toString((1 + change % 2) << 24));
    }

    private ClusterNode upgradeOneNodeUnderAnOldController() throws Exception {
        ClusterNode canary = cluster.nodesOtherThan(cluster.controller()).get(0);
        replace(canary, ClusterNode::stop, true);
        coordinateOn(true);
        coordinateOn(false);

        controlOn(false);
        List<ClusterNode> old = cluster.nodesOtherThan(canary);
        assertThat(commands.expect(REFUSED, "cluster upgrade --finalize").err())
                .contains("Cannot finalize the upgrade: nodes %d and %d have yet to be upgraded."
                        .formatted(old.get(0).id(), old.get(1).id()));
        assertThat(commands.expect(REFUSED, "cluster upgrade --hold").err())
                .contains("The controller, node", "has yet to be upgraded");
        assertNewFeatureIsRefusedBy(
                canary,
                "nodes %d and %d have yet to be upgraded"
                        .formatted(old.get(0).id(), old.get(1).id()));
        useEveryNode();

        assertThat(console(canary).text("/")).contains(OLD, NEW, "An upgrade is under way: nodes");
        assertThat(Web.of(canary).samples())
                .contains("tideline_cluster_version 1.0", "tideline_cluster_upgrade_pending 1.0")
                .contains("tideline_cluster_node_release{node=\"%d\",release=\"%s\"} 1.0".formatted(canary.id(), NEW))
                .contains("tideline_cluster_node_release{node=\"%d\",release=\"%s\"} 1.0"
                        .formatted(old.get(0).id(), OLD));
        return canary;
    }

    private void upgradeAnotherAndHoldUnderANewController() throws Exception {
        replace(anyNode(false), ClusterNode::stop, true);
        controlOn(true);
        commands.run("cluster upgrade --hold");
        for (ClusterNode node : cluster.nodes()) {
            assertNewFeatureIsRefusedBy(
                    node,
                    "node %d has yet to be upgraded".formatted(anyNode(false).id()));
        }
        useEveryNode();
    }

    /** The old release gets its metadata from a snapshot that the new one has written, and then passes the hold on. */
    private void goBackAndForth(ClusterNode canary) throws Exception {
        ClusterNode controller = cluster.controller();
        assertThat(hasSnapshot(controller))
                .as("a snapshot that the old release may have written")
                .isFalse();
        for (int change = 0; !hasSnapshot(controller); change++) {
            writeEntry(controller, change);
        }
        ClusterNode returner = cluster.nodesOtherThan(controller).stream()
                .filter(releases::isUpgraded)
                .findAny()
                .orElse(canary);
        returner.stop();
        releases.setUpgraded(returner, false);
        String before = Folders.fingerprint(returner.layout().disk());
        assertThat(returner.startInVain().output())
                .singleElement()
                .asString()
                .contains("has format 2, and this release reads only up to 1");
        assertThat(Folders.fingerprint(returner.layout().disk())).isEqualTo(before);

        Folders.empty(returner.layout().disk());
        settle();
        controlOn(false);
        useEveryNode();
        replace(returner, ClusterNode::stop, true);
    }

    private void upgradeTheLastAfterAKill() throws Exception {
        replace(anyNode(false), ClusterNode::kill, true);
        useEveryNode();

        JsonNode held = commands.json("cluster upgrade");
        assertThat(held.get("clusterVersion").asInt()).isEqualTo(1);
        assertThat(held.get("status").asText()).contains("is held");
        assertThat(held.get("waitingFeatures")).isNotEmpty();
        assertThat(features()).containsPattern("cluster.version .* FinalizedVersionLevel: 1");
    }

    private void finalizeWith(String option) throws Exception {
        commands.run("cluster upgrade " + option);
        for (ClusterNode node : cluster.nodes()) {
            waitFor(node + " to be at version 2")
                    .until(() -> TidelineDistribution.metric(node, "tideline_cluster_version") == 2);
        }
        assertThat(features())
                .containsPattern(
                        "cluster.version +SupportedMinVersion: 1 +SupportedMaxVersion: 2 +FinalizedVersionLevel: 2");
        assertThat(commands.json("cluster upgrade").get("waitingFeatures")).isEmpty();
        AdminCalls.set(cluster.node(1), CONSOLE_USER, NEW_SETTING, "CreateTime");
        useEveryNode();
        replace(cluster.controller(), ClusterNode::kill, true);
    }

    private void oldReleaseStaysOut(ClusterNode node) throws Exception {
        node.stop();
        Folders.empty(node.layout().disk());
        releases.setUpgraded(node, false);
        ChildProcess refused = node.startInVain();

        assertThat(refused.awaitExit()).isNotZero();
        assertThat(refused.output())
                .last()
                .isEqualTo(
                        "Node %d runs Tideline 0.1.0, which is too old for a cluster at version 2: start it with Tideline 0.2.0 or later."
                                .formatted(node.id()));
        releases.setUpgraded(node, true);
        settle();
        useEveryNode();
    }

    private void replace(ClusterNode node, Consumer<ClusterNode> end, boolean upgraded) {
        end.accept(node);
        releases.setUpgraded(node, upgraded);
        settle();
    }

    private void settle() {
        round.recover();
        commands.run("cluster health --wait --timeout 60s");
        awaitReleasesShown();
    }

    private void awaitReleasesShown() {
        List<String> expected = cluster.nodes().stream()
                .map(node -> releases.isUpgraded(node) ? NEW : OLD)
                .toList();
        waitFor("the releases " + expected)
                .until(() -> commands.json("cluster upgrade").findValuesAsText("release"), expected::equals);
    }

    /** For a release that two of the three nodes run, so that one of them succeeds the third. */
    private void controlOn(boolean upgraded) {
        ClusterNode controller = cluster.controller();
        if (releases.isUpgraded(controller) != upgraded) {
            replace(controller, ClusterNode::stop, !upgraded);
        }
        assertThat(releases.isUpgraded(cluster.controller())).isEqualTo(upgraded);
    }

    /** Has one release load and go on with all that the other's coordinators have written. */
    private void coordinateOn(boolean upgraded) {
        List<ClusterNode> others = cluster.nodes().stream()
                .filter(node -> releases.isUpgraded(node) != upgraded)
                .toList();
        others.forEach(node -> commands.run("node maintenance " + node.id()));
        waitFor("the coordinators to move")
                .until(() -> INTERNAL_TOPICS.stream()
                        .flatMap(topic -> cluster.topics().partitions(topic).stream())
                        .allMatch(partition ->
                                partition.leaderId() > 0 && !others.contains(cluster.node(partition.leaderId()))));
        round.audit();
        others.forEach(node -> commands.run("node resume " + node.id()));
    }

    /** Admin calls, logins and the console, which asks the other nodes for what it shows. */
    private void useEveryNode() throws Exception {
        for (ClusterNode node : cluster.nodes()) {
            admin.sendRoundTo(node);
        }
        String newest = admin.users().get(admin.users().size() - 1);
        for (ClusterNode node : cluster.nodes()) {
            admin.assertAllShowOn(node);
            assertThat(topicsSeenBy(newest, node)).containsExactly(newest);
            Web console = console(node);
            waitFor("the console of " + node + " to show both groups")
                    .until(
                            () -> console.text("/groups"),
                            page -> page.contains(TOPIC + "-classic-group")
                                    && page.contains(TOPIC + "-consumer-group"));
            if (!releases.isUpgraded(node)) {
                // The old release's console shows an error for a partition whose leader changes while it reads.
                cluster.topics().awaitPreferredLeaders(TOPIC);
            }
            String records = console.text("/records?from=oldest&topic=" + TOPIC);
            assertThat(cluster.topics().partitions(TOPIC))
                    .as("the partitions whose first record %s shows in: %s", node, records)
                    .allMatch(partition -> records.contains(" " + partition.partitionIndex() + " 0 20"));
        }
        round.audit();
    }

    private static void assertNewFeatureIsRefusedBy(ClusterNode node, String obstacle) {
        assertThatThrownBy(() -> AdminCalls.set(node, CONSOLE_USER, NEW_SETTING, "CreateTime"))
                .hasMessageContaining("waits for the cluster's upgrade: " + obstacle);
    }

    private Set<String> topicsSeenBy(String user, ClusterNode node) throws Exception {
        try (Admin own = Admin.create(Map.of(
                "bootstrap.servers",
                loginAddressOf(node.id()),
                "security.protocol",
                "SASL_PLAINTEXT",
                "sasl.mechanism",
                "SCRAM-SHA-256",
                "sasl.jaas.config",
                "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
                        .formatted(user, AdminCalls.PASSWORD)))) {
            return own.listTopics().names().get();
        }
    }

    private String loginAddressOf(int nodeId) {
        return PortBlock.HOST + ":" + loginPorts.of(nodeId).client();
    }

    private ClusterNode anyNode(boolean upgraded) {
        return cluster.nodes().stream()
                .filter(node -> releases.isUpgraded(node) == upgraded)
                .findFirst()
                .orElseThrow();
    }

    private static Web console(ClusterNode node) {
        Web web = Web.of(node);
        assertThat(web.post("/login", "user", CONSOLE_USER, "password", AdminCalls.PASSWORD)
                        .statusCode())
                .isEqualTo(303);
        return web;
    }

    /** The tool asks any node, and one of the old release would not list the cluster version. */
    private String features() throws Exception {
        return new KafkaTool(FeatureCommand::main, cluster.bootstrapServers()).run("describe");
    }

    private static boolean hasSnapshot(ClusterNode voter) throws IOException {
        try (Stream<Path> groups = Files.list(voter.layout().disk().resolve("quorum/ratis"))) {
            return groups.anyMatch(group -> group.resolve("sm").toFile().list().length > 0);
        }
    }
}
