package io.tideline.integration.library;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.cli.shell.CommandEnvironment.Trait;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Commands;
import io.tideline.integration.fixture.RawPartition;
import io.tideline.integration.fixture.RawTransaction;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/** The commands that work on either kind of cluster. */
class CommandsIT extends WithLibrary {
    private Commands commands;

    @BeforeEach
    void aim() {
        commands = new Commands(cluster.bootstrapServers());
    }

    @Test
    void bytesPassThroughUnchangedAndBothLineEndsCount() {
        createTopic(1);
        byte[] odd = {(byte) 0xFF, (byte) 0xFE, 0, '\r', (byte) 0xE9, '\n'};
        commands.reading(odd).run("produce " + topic);
        assertThat(commands.reading("one\r\n\ntwo\nlast")
                        .run("produce " + topic + " --acks -1")
                        .err())
                .contains("Sent 4 records");

        assertThat(commands.run("consume " + topic + " --from-beginning --max-messages 1")
                        .bytes())
                .isEqualTo(odd);
        assertThat(commands.run("consume " + topic + " --offset 1 --until-end").out())
                .isEqualTo("one\n\ntwo\nlast\n");
        JsonNode first = commands.json("consume " + topic + " --since 10m --max-messages 1");
        assertThat(first.get("valueBase64").asText()).isEqualTo("//4ADek=");
        assertThat(first.get("key").isNull()).isTrue();
    }

    @Test
    void fileWithKeysAsASpreadsheetSavesItGivesCleanRecords(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("prices.tsv"), "\uFEFFcafé\t3\t50\r\ntea\t\r\n\r\n");

        Commands.Output sent = commands.with(Trait.TERMINAL_ERR)
                .run("produce " + topic + " --create --key-separator \\t --file " + file);

        assertThat(sent.err()).contains("Created topic", "100%", "Sent 2 records");
        assertThat(sent.out()).isEmpty();
        cluster.topics().awaitFullIsr(topic);
        assertThat(commands.run("consume " + topic + " --until-end --key-separator =")
                        .lines())
                .containsExactlyInAnyOrder("café=3\t50", "tea=");
    }

    @Test
    void linesThatFailAreNamedAndTheRestAreSent() {
        cluster.topics().create(Requests.withConfig(Requests.topic(topic, 1, 3), "max.message.bytes", "1000"));

        String said = commands.reading("a:1\nno key\nb:" + "x".repeat(2000) + "\nc:3\n")
                .expect(8, "produce " + topic + " --key-separator :")
                .err();

        assertThat(said)
                .hasLineCount(3)
                .contains("Line 2: It has no key separator.", "Line 3: ", "Sent 2 records", "Not written: 2.");
        assertThat(commands.run("consume " + topic + " --until-end").lines()).containsExactly("1", "3");
    }

    @Test
    void unknownTopicGetsOneLineAndIsNotCreated() {
        createTopic(1);

        for (String command : List.of(
                "produce",
                "consume",
                "topic describe",
                "topic delete",
                "topic alter --partitions 3",
                "group reset g --to-latest --topic")) {
            assertThat(commands.reading("a\n")
                            .expect(5, command + " " + topic + "x")
                            .err())
                    .hasLineCount(1)
                    .contains("Did you mean '" + topic + "'?");
        }
        assertThat(commands.run("topic list").out()).contains(topic).doesNotContain(topic + "x", "__consumer_offsets");
    }

    @Test
    void groupCommitsOnlyWhatWasPrintedAndCanBeResetAndDeleted() {
        createTopic(1);
        write(0, "a", "b", "c", "d", "e");
        String consume = "consume " + topic + " --group " + group + " --from-beginning";

        assertThat(commands.run(consume + " --max-messages 2").lines()).containsExactly("a", "b");
        JsonNode described = commands.json("group describe " + group);
        assertThat(described.get("lag").asLong()).isEqualTo(3);
        assertThat(described.at("/partitions/0/committedOffset").asLong()).isEqualTo(2);
        assertThat(described.at("/lastRebalance/cause").asText())
                .isEqualTo(ClusterExtension.runsTideline() ? "MEMBER_LEFT" : "");
        assertThat(commands.run(consume + " --until-end").lines()).containsExactly("c", "d", "e");
        assertThat(commands.run(consume + " --until-end").lines()).isEmpty();

        assertThat(commands.expect(7, "group reset " + group + " --to-earliest").err())
                .contains("add --yes");
        assertThat(commands.json("group reset " + group + " --to-offset 99 --dry-run")
                        .at("/0/newOffset")
                        .asLong())
                .isEqualTo(5);
        commands.run("group reset " + group + " --shift-by -2 --yes");
        assertThat(admin.groups().offsets(group).join()).isEqualTo(Map.of(partition(0), 3L));

        assertThat(commands.run("group list").out()).contains(group);
        commands.with(Trait.TERMINAL_IN).reading("n\n").expect(7, "group delete " + group);
        assertThat(commands.with(Trait.TERMINAL_IN)
                        .reading("Y\r\n")
                        .run("group delete " + group)
                        .err())
                .contains("[y/N]", "Deleted");
        commands.expect(5, "group describe " + group);
    }

    @Test
    void groupKeepsTheStartThatATimeGaveItThoughNothingWasPrinted() {
        createTopic(1);
        write(0, "old");
        String consume = "consume " + topic + " --group " + group + " --until-end --since 2999-01-01T00:00Z";
        assertThat(commands.run(consume).lines()).isEmpty();

        write(0, "new");

        assertThat(commands.run(consume).lines()).containsExactly("new");
    }

    @Test
    void closedPipeEndsQuietlyAFullDiskDoesNotAndNeitherCommits() {
        createTopic(1);
        write(0, "a");
        OutputStream broken = new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                throw new IOException("No space left on device");
            }
        };
        String consume = "consume " + topic + " --group " + group;

        assertThat(commands.with(Trait.PIPE_OUT).writingTo(broken).run(consume).err())
                .isEmpty();
        assertThat(commands.writingTo(broken).expect(1, consume).err()).contains("No space left");
        assertThat(admin.groups().offsets(group).join()).isEmpty();
    }

    @Test
    void namesInTablesCannotDriveTheTerminal() {
        createTopic(1);
        admin.groups()
                .setOffsets(group + "\u001b[2J\nforged", Map.of(partition(0), 0L))
                .join();

        waitFor("the group to be listed")
                .untilAsserted(
                        () -> assertThat(commands.run("group list").out()).contains(group + "\\u001b[2J\\u000aforged"));
    }

    @Test
    void topicIsCreatedDescribedMovedAndDeleted() {
        commands.run("topic create " + topic + " --partitions 2 --replicas 3 --config cleanup.policy=compact,delete");
        cluster.topics().awaitFullIsr(topic);
        commands.expect(1, "topic create " + topic);
        commands.run("topic create " + topic + " --if-not-exists");
        commands.reading("k:v\n").run("produce " + topic + " --key-separator :");

        JsonNode described = commands.json("topic describe " + topic);
        assertThat(described.at("/configs/cleanup.policy").asText()).isEqualTo("compact,delete");
        assertThat(described.get("size").asLong()).isPositive();
        assertThat(described.findValues("endOffset"))
                .extracting(JsonNode::asLong)
                .containsExactlyInAnyOrder(0L, 1L);
        assertThat(described.at("/partitions/1/inSync")).hasSize(3);

        commands.run("topic alter " + topic + " --partitions 3 --reset cleanup.policy");
        commands.expect(7, "partition move " + topic + " 0 --to 3,2");
        assertThat(commands.run("partition move " + topic + " 0 --to 3,2 --yes").err())
                .contains("Moved");
        commands.run("cluster elect-leaders --topic " + topic + " --partition 0");
        waitFor("the new placement")
                .untilAsserted(
                        () -> assertThat(commands.run("topic describe " + topic).out())
                                .containsPattern("\n0 +3 +3 +3,2 ")
                                .contains("\n2 ")
                                .doesNotContain("compact"));

        commands.expect(7, "topic delete " + topic);
        commands.run("topic delete " + topic + " --yes");
    }

    @Test
    @EnabledIfSystemProperty(named = "cluster", matches = "kafka", disabledReason = "Tideline lets no such write in")
    void transactionThatNoCoordinatorKnowsIsAbortedWithAMarker() {
        RawPartition raw = RawPartition.create(cluster, Requests.topic(topic, 1, 3));
        RawTransaction producer = RawTransaction.start(cluster, false);
        String check = "transaction.partition.verification.enable";
        commands.run("cluster config --config " + check + "=false");
        try {
            waitFor("the leader to stop checking").until(() -> producer.produce(raw, 0, "k", "hangs") == Errors.NONE);
        } finally {
            commands.run("cluster config --reset " + check);
        }
        write(0, "behind");
        String consume = "consume " + topic + " --until-end";
        assertThat(commands.run(consume).lines()).isEmpty();
        String abort = "transaction abort --topic " + topic + " --partition 0";
        assertThat(commands.expect(7, abort).err()).contains("fence").doesNotContain("also aborts");
        RawPartition elsewhere = RawPartition.create(cluster);
        producer.append(elsewhere, 0, "k", "healthy");
        assertThat(commands.expect(7, abort).err())
                .contains("which also aborts the open transaction of '%s' in [%s-0]"
                        .formatted(producer.id(), elsewhere.topic()));

        assertThat(commands.run(abort + " --yes").out()).contains("Hanging", producer.id());

        assertThat(commands.run(consume).lines()).containsExactly("behind");
        assertThat(producer.add(raw)).isEqualTo(Errors.PRODUCER_FENCED);
    }

    @Test
    void clusterIsDescribedAndMeasured() {
        assertThat(commands.json("cluster health --wait").get("healthy").asBoolean())
                .isTrue();
        assertThat(commands.json("cluster status").get("nodes").findValuesAsText("state"))
                .containsExactly("up", "up", "up");

        JsonNode measured = commands.json("bench --records 300 --rate 1000 --partitions 2");

        assertThat(measured.at("/phases/0/recordsPerSecond").asLong()).isBetween(1L, 1010L);
        assertThat(measured.at("/phases/1/phase").asText()).isEqualTo("read");
        waitFor("its topic to go")
                .untilAsserted(
                        () -> assertThat(commands.run("topic list").out()).doesNotContain("tideline-bench"));
    }
}
