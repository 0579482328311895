package io.tideline.integration.library;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.tideline.client.CommittedOffset;
import io.tideline.client.Consumer;
import io.tideline.client.QuotaAdmin;
import io.tideline.client.TransactionAdmin;
import io.tideline.client.TransactionException;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.Commands;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.RawTransaction;
import io.tideline.integration.fixture.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Aborting transactions, and changing offsets, settings and quotas, with commands on either kind of cluster. */
@Slow
class AdminCommandsIT extends WithLibrary {
    private Commands commands;

    @BeforeEach
    void aim() {
        commands = new Commands(cluster.bootstrapServers());
    }

    @Test
    void abortLetsReadersGoOnAndFencesTheProducer() {
        createTopic(1);
        String id = Names.fresh("stuck");
        String abort = "transaction abort " + id;

        TransactionException failure = catchThrowableOfType(
                TransactionException.class,
                () -> producer().buildTransactional(id).transact(transaction -> {
                    transaction.send(topic, "open").join();
                    write(0, "behind");
                    assertThat(commands.run(abort + " --dry-run").out()).contains("Ongoing", topic);
                    commands.expect(7, abort);
                    assertThat(committed()).isEmpty();

                    commands.run(abort + " --yes");
                }));

        assertThat(failure.isFenced()).isTrue();
        assertThat(committed()).isEqualTo("behind\n");
        assertThat(commands.expect(1, abort + " --yes").err()).contains("none is open");
    }

    @Test
    void abortByPartitionFindsTheCoordinatorOfAnOlderProducer() {
        RawPartition raw = RawPartition.create(cluster, Requests.topic(topic, 1, 3));
        RawTransaction producer = RawTransaction.start(cluster, false);
        String abort = "transaction abort --topic " + topic + " --partition 0 --yes";
        producer.append(raw, 0, "k", "kept");
        producer.end(true);
        assertThat(commands.expect(1, "transaction abort " + producer.id() + " --yes")
                        .err())
                .contains("commit");
        producer.append(raw, 1, "k", "dropped");
        TransactionAdmin transactions = admin.transactions();
        assertThat(failureOf(transactions.abortHanging(
                        transactions.openIn(partition(0)).join().get(0))))
                .hasMessageContaining("its coordinator will end it");

        assertThat(commands.run(abort).err()).contains("Aborted the transaction of '" + producer.id());

        assertThat(producer.tryToEnd(true).errorCode()).isEqualTo(Errors.PRODUCER_FENCED.code());
        assertThat(commands.run("consume " + topic + " --last 1 --until-end").out())
                .isEqualTo("kept\n");
        commands.expect(5, abort);
    }

    @Test
    void offsetsAreExportedDeletedAndImportedAgain(@TempDir Path folder) throws IOException {
        createTopic(2);
        write(0, "a", "b", "c");
        admin.groups()
                .setOffsets(group, Map.of(partition(0), 1L, partition(1), 0L))
                .join();
        String exported = commands.run("group export " + group).out();
        assertThat(exported).isEqualTo(topic + ",0,1\n" + topic + ",1,0\n");
        Path file = folder.resolve("offsets.csv");
        String delete = "group delete-offsets " + group + " --topic " + topic + " --partition 0";
        String restore = "group import " + group + " " + file;

        commands.expect(7, delete);
        commands.run(delete + " --dry-run");
        commands.run(delete + " --yes");
        commands.expect(5, delete + " --yes");
        for (String bad : List.of(topic + ",1,1", topic + ",2,0", topic + "x,0,0")) {
            Files.writeString(file, topic + ",0,1\n" + bad);
            assertThat(commands.expect(2, restore + " --yes").err())
                    .hasLineCount(1)
                    .contains("line 2: ");
        }
        Files.writeString(file, exported);
        commands.expect(7, restore);
        commands.run(restore + " --dry-run");
        assertThat(admin.groups().offsets(group).join()).isEqualTo(Map.of(partition(1), 0L));

        commands.run(restore + " --yes");
        assertThat(commands.run("group export " + group).out()).isEqualTo(exported);

        admin.partitions().deleteRecords(Map.of(partition(0), 2L)).join();
        assertThat(commands.run(restore + " --yes").err()).contains("their partition's start, with no metadata: 1 ");
        assertThat(commands.json("group export " + group).findValuesAsText("offset"))
                .containsExactly("2", "0");
    }

    @Test
    void metadataGoesWithItsOffset(@TempDir Path folder) throws IOException {
        createTopic(2);
        write(1, "a");
        CommittedOffset noted = new CommittedOffset(0, "note");
        Path file = Files.writeString(folder.resolve("offsets.csv"), topic + ",0,0\n" + topic + ",1,1\n");
        String restore = "group import " + group + " " + file + " --yes";
        try (Consumer<String, String> consumer = consumer().group(group).build()) {
            consumer.assign(List.of(partition(0), partition(1)));
            consumer.commitWithMetadata(Map.of(partition(0), noted, partition(1), noted))
                    .join();

            Path saved = Files.write(
                    folder.resolve("saved.csv"),
                    commands.run("group export " + group).bytes());

            assertThat(commands.run(restore).err())
                    .contains("lose the metadata which they have now: 1 of them", "Imported");
            assertThat(commands.run(restore).err()).contains("has these offsets already");

            assertThat(consumer.committed().join())
                    .isEqualTo(Map.of(partition(0), noted, partition(1), new CommittedOffset(1, "")));

            commands.run("group import " + group + " " + saved + " --yes");
            commands.run("group reset " + group + " --to-earliest --yes");
            assertThat(consumer.committed().join()).isEqualTo(Map.of(partition(0), noted, partition(1), noted));
        }
    }

    @Test
    void changeThatAsksNothingNamesTheClusterOfItsProfile(@TempDir Path home) {
        createTopic(1);
        Map<String, String> variables = Map.of("HOME", home.toString(), "TIDELINE_PROFILE", "prod");
        commands.in(Map.of("HOME", home.toString())).run("profile add prod -b " + cluster.bootstrapServers());

        for (String change : List.of(
                "cluster config --reset log.retention.bytes",
                "cluster config --node 2 --reset log.retention.bytes",
                "topic delete " + topic + " --yes")) {
            assertThat(commands.in(variables).run(change).err())
                    .contains("profile 'prod', cluster at " + cluster.bootstrapServers());
        }
    }

    @Test
    void liveSettingsAreChangedForAllNodesAndForOneAndShownWithTheirSource() {
        String key = "log.retention.bytes";
        commands.run("cluster config --config " + key + "=7000000000");
        commands.run("cluster config --node 2 --config " + key + "=8000000000");
        waitFor("every node to have them").untilAsserted(() -> {
            assertThat(commands.run("cluster config").out())
                    .containsPattern(key + " +cluster +- +7000000000\n" + key + " +node +2 +8000000000\n");
            assertThat(commands.run("cluster config --node 1").out()).containsPattern(key + " +cluster +1 +7000000000");
        });

        commands.run("cluster config --node 2 --reset " + key);
        commands.run("cluster config --reset " + key);

        waitFor("them to go")
                .untilAsserted(() -> assertThat(
                                commands.run("cluster config --node 2 --all").out())
                        .containsPattern(key + " +default +2 +-1"));
        commands.expect(1, "cluster config --node 2 --config node.id=5");
        commands.expect(1, "cluster config --node 9");
    }

    @Test
    void byteRatesOfTheAdminAndOtherLimitsOfTheCommandShareOneQuota() {
        QuotaAdmin.Subject subject = QuotaAdmin.Subject.ofClientId(group);
        QuotaAdmin.Quota bytes = new QuotaAdmin.Quota(subject, Map.of(QuotaAdmin.Rate.CONSUME, 5000L));
        admin.quotas().set(subject, bytes.bytesPerSecond()).join();
        commands.run("quota set --client-id " + group + " --request-percentage 12.5");
        commands.run("quota set --ip 127.0.0.9 --connections 20");
        waitFor("the quotas").untilAsserted(() -> {
            assertThat(admin.quotas().list().join()).containsExactly(bytes);
            assertThat(commands.run("quota list").out()).contains("4.9 KiB", "12.5", "127.0.0.9");
        });

        admin.quotas().remove(subject, List.of(QuotaAdmin.Rate.CONSUME)).join();

        waitFor("the byte rate to go")
                .untilAsserted(() -> assertThat(commands.run("quota list").out())
                        .contains("12.5")
                        .doesNotContain("KiB"));
    }

    private String committed() {
        return commands.run("consume " + topic + " --until-end").out();
    }
}
