package io.tideline.broker.control;

import static io.tideline.broker.control.TestCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.durable.DurableFiles;
import io.tideline.metadata.image.VoterSet;
import io.tideline.protocol.IdText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** Voters come and go while the cluster runs, and no node's settings ever change. */
@Execution(ExecutionMode.CONCURRENT)
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class VoterChangeTest {
    private static final String ANOTHER_CLUSTER = IdText.of(new UUID(1, 1));

    @TempDir
    Path root;

    private TestCluster cluster;

    @AfterEach
    void stopNodes() {
        cluster.close();
    }

    @Test
    void oneVoterGrowsToThreeWhichGoOnWithoutIt() throws IOException {
        cluster = new TestCluster(root, 1);
        cluster.foundAndGrow(2, 3, 4);
        UUID orders = cluster.node(1).create("orders", 1).id();

        cluster.node(4).addVoter(2);
        cluster.node(4).addVoter(3);
        cluster.stopAll();
        cluster.start(2, 3, 4);

        assertThat(cluster.node(4).topic("orders").id()).isEqualTo(orders);
        assertThat(votersAt(4)).containsExactly(1, 2, 3);

        // Removed while it is down, it comes back with its votes and with settings that name it the only voter.
        cluster.node(4).removeVoter(1);
        cluster.start(1);
        eventually().until(() -> !Files.exists(cluster.folderOf(1).resolve("quorum")));
        cluster.stop(cluster.node(1));
        cluster.start(1);
        assertThat(cluster.node(1).control.isSeated()).isFalse();

        // A voter that was never listed gets its seat back like any other.
        cluster.node(1).addVoter(4);
        cluster.stop(cluster.node(3));
        DurableFiles.deleteTree(cluster.folderOf(3));
        cluster.start(3);
        eventually().until(cluster.node(3).control::isSeated);
        cluster.stop(cluster.node(2));
        cluster.node(3).create("needs-its-vote", 1);
    }

    @Test
    void threeVotersShrinkToOneThoughEachThatGoesIsTheController() {
        cluster = new TestCluster(root, 3);
        cluster.start(1, 2, 3);
        TestNode first = cluster.controller();
        first.removeVoter(first.id);
        cluster.awaitSettled();
        TestNode second = cluster.controller();
        first.removeVoter(second.id);
        int last = 6 - first.id - second.id;

        assertThat(votersAt(first.id)).containsExactly(last);
        cluster.stopAll();
        cluster.start(last);
        cluster.node(last).create("alone", 1);
    }

    @Test
    void nodeThatWasDownWhileEveryVoterChangedIsFoundByTheController() {
        cluster = new TestCluster(root, 1);
        cluster.foundAndGrow(2, 3);
        cluster.stop(cluster.node(3));
        cluster.node(2).addVoter(2);
        cluster.node(2).removeVoter(1);
        cluster.stop(cluster.node(1));

        cluster.start(3);

        assertThat(votersAt(3)).containsExactly(2);
    }

    @Test
    void additionOutlivesBothTheControllerAndTheNode() {
        cluster = new TestCluster(root, 3);
        cluster.start(1, 2, 3, 4);
        TestNode controller = cluster.controller();
        TestNode asker = cluster.followers().get(0);
        cluster.node(4).thawed = new CompletableFuture<>();
        var addition = asker.startAdding(4);
        eventually().until(() -> asker.image().voters().isPresent());

        cluster.stop(cluster.node(4));
        cluster.stop(controller);
        assertThat(asker.startRemoving(controller.id).join().message()).contains("node 4 is still being added");
        cluster.start(4);

        assertThat(addition.join()).isNull();
        assertThat(votersAt(asker.id)).containsExactly(1, 2, 3, 4);
        asker.create("needs-its-vote", 1);
    }

    @Test
    void additionOfANodeThatHasDiedCanBeCalledOff() {
        cluster = new TestCluster(root, 1);
        cluster.foundAndGrow(2);
        cluster.node(2).thawed = new CompletableFuture<>();
        var addition = cluster.node(1).startAdding(2);
        eventually().until(() -> cluster.node(1).image().voters().isPresent());
        cluster.stop(cluster.node(2));

        cluster.node(1).removeVoter(2);

        assertThat(addition.join().message()).contains("called the change off");
        assertThat(votersAt(1)).containsExactly(1);
    }

    @Test
    void voterOnABackupFromWhenItWasAloneDoesNotElectItself() throws IOException {
        cluster = new TestCluster(root, 1);
        cluster.foundAndGrow(2, 3);
        cluster.stop(cluster.node(1));
        cluster.backUp(1);
        cluster.start(1);
        cluster.node(1).addVoter(2);
        cluster.node(1).addVoter(3);
        cluster.stop(cluster.node(1));
        cluster.awaitSettled();
        cluster.node(2).create("later", 1);
        cluster.restore(1);
        cluster.list(3);

        cluster.start(1);

        assertThat(cluster.node(1).image().topic("later")).isPresent();
        eventually().until(cluster.node(1).control::isSeated);
    }

    @Test
    void newNodeWaitsUntilTheOnlyVoterCouldNotFoundAgain() throws IOException {
        cluster = new TestCluster(root, 1);
        cluster.start(1);
        String line = "cluster.id=" + cluster.node(1).image().clusterId();

        TestNode second = cluster.launch(2);

        eventually()
                .until(() -> !waitsOf(second).isEmpty()
                        || cluster.node(1).image().node(2).isPresent());
        assertThat(cluster.node(1).image().node(2)).isEmpty();
        assertThat(mayFound(1)).isZero();

        cluster.pin(1);
        cluster.awaitSettled();
        assertThat(waitsOf(second)).singleElement().asString().contains("node 1 would found", "Add " + line);

        cluster.stopAll();
        DurableFiles.deleteTree(cluster.folderOf(1));
        assertThatThrownBy(() -> cluster.launch(1)).hasMessageContaining("its data folder is empty");
    }

    @Test
    void nodeThatHasRegisteredBeforeReturnsBesideAVoterThatCouldFoundAgainAndSaysSo() {
        cluster = new TestCluster(root, 1);
        cluster.foundAndGrow(2);
        cluster.stopAll();
        cluster.clusterIds.clear();

        cluster.start(1, 2);

        eventually().until(() -> mayFound(1) == 1);
        assertThat(mayFound(2)).isZero();
    }

    @Test
    void onlyVoterGetsNoSecondVoterUntilItsSettingsKeepItFromFoundingAgain() {
        cluster = new TestCluster(root, 1);
        cluster.foundAndGrow(2);
        cluster.clusterIds.clear();
        String remedy = "Add cluster.id=" + cluster.node(1).image().clusterId();

        assertThat(cluster.node(2).startAdding(2).join().message()).contains(remedy);
        cluster.clusterIds.put(1, ANOTHER_CLUSTER);
        assertThat(cluster.node(2).startAdding(2).join().message()).contains(remedy);
        cluster.clusterIds.clear();
        cluster.list(2);
        assertThat(cluster.node(2).startAdding(2).join().message()).contains("lists 2 voters");

        cluster.list(3);
        cluster.node(2).addVoter(2);
        assertThat(votersAt(2)).containsExactly(1, 2);
    }

    @Test
    void settingsThatHaveStoppedNamingTheClusterSinceTheStartDoNotCount() {
        cluster = new TestCluster(root, 1);
        cluster.foundAndGrow(2);
        cluster.stop(cluster.node(1));
        cluster.start(1);

        cluster.clusterIds.clear();

        assertThat(cluster.node(2).startAdding(2).join().message()).contains("Add cluster.id=");
    }

    @Test
    void wipedFounderThatStartsFirstOnItsUnchangedSettingsFoundsNoSecondCluster() throws IOException {
        growToThreeAndWipeTheFounder();
        cluster.stopAll();

        assertThatThrownBy(() -> cluster.launch(1))
                .hasMessageContaining("its data folder is empty and it knows no other voter");

        cluster.list(3);
        cluster.start(1, 2, 3);
        assertThat(cluster.node(1).image().topic("orders")).isPresent();
        eventually().until(cluster.node(1).control::isSeated);
    }

    @Test
    void nodeWhoseSettingsNameAnotherClusterStopsWithOrWithoutData() {
        cluster = new TestCluster(root, 1);
        cluster.foundAndGrow(2);
        cluster.stop(cluster.node(2));
        cluster.clusterIds.putAll(Map.of(2, ANOTHER_CLUSTER, 3, ANOTHER_CLUSTER));

        assertThatThrownBy(() -> cluster.launch(2)).hasMessageContaining("but 'cluster.id' is");
        cluster.launch(3).assertStops("but the voters are of cluster");

        assertThat(cluster.node(1).image().node(3)).isEmpty();
        assertThat(cluster.node(3).folder.clusterId()).isEmpty();
    }

    @Test
    void wipedFounderWhoseSettingsListOnlyItselfFoundsNoSecondCluster() throws IOException {
        growToThreeAndWipeTheFounder();
        cluster.clusterIds.clear();

        cluster.launch(1).assertStops("will not found a new cluster");

        cluster.stop(cluster.node(1));
        cluster.list(3);
        cluster.start(1);
        assertThat(cluster.node(1).image().topic("orders")).isPresent();
    }

    @Test
    void clusterThatAWipedFounderBeganWhileTheOthersWereDownStopsWhenTheyReturn() throws IOException {
        growToThreeAndWipeTheFounder();
        cluster.clusterIds.clear();
        cluster.stopAll();
        cluster.start(1);

        cluster.launch(2);
        cluster.launch(3);

        assertThat(cluster.node(1).fatal.join()).hasMessageContaining("is a cluster by itself");
        cluster.stop(cluster.node(1));
        cluster.awaitSettled();
        assertThat(cluster.node(2).image().topic("orders")).isPresent();
    }

    @Test
    void wipedOnlyVoterFoundsNoClusterWhileAnotherNodeAsksForTheOldOne() throws IOException {
        cluster = new TestCluster(root, 1);
        cluster.foundAndGrow(2);
        cluster.clusterIds.clear();
        cluster.stop(cluster.node(1));
        DurableFiles.deleteTree(cluster.folderOf(1));

        cluster.launch(1).assertStops("node 2 of cluster");

        assertThat(cluster.node(2).fatal).isNotDone();
    }

    private void growToThreeAndWipeTheFounder() throws IOException {
        cluster = new TestCluster(root, 1);
        cluster.foundAndGrow(2, 3);
        cluster.node(1).create("orders", 1);
        cluster.node(1).addVoter(2);
        cluster.node(1).addVoter(3);
        cluster.stop(cluster.node(1));
        cluster.awaitSettled();
        DurableFiles.deleteTree(cluster.folderOf(1));
    }

    private List<Integer> votersAt(int node) {
        VoterSet voters = cluster.node(node).image().voters().orElseThrow();
        assertThat(voters.isChanging()).isFalse();
        return voters.settled();
    }

    private static List<String> waitsOf(TestNode node) {
        return node.control.events().newestFirst().stream()
                .map(dated -> dated.event().text())
                .filter(text -> text.contains("waits to join"))
                .toList();
    }

    private double mayFound(int node) {
        return cluster.node(node).meters.get("tideline.node.may.found").gauge().value();
    }
}
