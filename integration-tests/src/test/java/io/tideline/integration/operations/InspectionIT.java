package io.tideline.integration.operations;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tideline.integration.fixture.Commands;
import io.tideline.testkit.TestCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The commands that an operator reaches for when something is wrong. */
class InspectionIT {
    @AutoClose
    private final TestCluster cluster = TestCluster.builder().nodes(3).start();

    private final Commands commands = new Commands(cluster.bootstrapServers());

    @Test
    void deadNodeShowsInHealthAndItsFolderIsReadWithoutAChange() throws IOException {
        cluster.createTopic("orders", 1);
        cluster.createTopic("single", 3, 1, Map.of());
        commands.reading("a\nb\nc\n").run("produce orders");
        commands.run("cluster alter --config log.retention.ms=7200000");
        assertThat(commands.json("topic describe orders --all-configs")
                        .at("/configs/retention.ms")
                        .asText())
                .isEqualTo("7200000");
        String dump = "log dump " + cluster.dataFolder(3);
        assertThat(commands.expect(1, dump).err()).contains("in use");

        cluster.kill(3);

        waitFor("the death to show")
                .untilAsserted(
                        () -> assertThat(commands.expect(6, "cluster health").out())
                                .contains("Node 3 is down.", "no leader: 1", "out of sync"));
        assertThat(commands.json("topic describe single").findValues("endOffset"))
                .filteredOn(JsonNode::isNull)
                .hasSize(1);
        Map<Path, String> before = files();
        // After a kill, the records are in the journal alone.
        assertThat(commands.run(dump + " --topic orders --records").lines())
                .extracting(line -> Commands.parse(line).get("value").asText())
                .containsExactly("a", "b", "c");
        assertThat(commands.expect(5, dump + " --topic order").err()).contains("Did you mean 'orders'?");
        assertThat(commands.expect(1, "log dump " + cluster.dataFolder(3).resolve("quorum"))
                        .err())
                .contains("not a node's data folder");
        assertThat(files()).isEqualTo(before);

        cluster.restart(3);
        commands.run("cluster health --wait --timeout 60s");
        cluster.stop(3);
        assertThat(commands.json(dump).at("/replicas/0/records").asLong()).isEqualTo(3);
        try (Stream<Path> tree = Files.walk(cluster.dataFolder(3).resolve("topics/orders"))) {
            Path segment = tree.filter(file -> file.toString().endsWith(".log"))
                    .findAny()
                    .orElseThrow();
            byte[] bytes = Files.readAllBytes(segment);
            bytes[30] ^= 1;
            Files.write(segment, bytes);
        }
        assertThat(commands.expect(6, dump).err()).hasLineCount(1).contains("is damaged at offset 0");
    }

    private Map<Path, String> files() throws IOException {
        try (Stream<Path> tree = Files.walk(cluster.dataFolder(3))) {
            return tree.collect(Collectors.toMap(
                    file -> file,
                    file -> file.toFile().length() + " at " + file.toFile().lastModified()));
        }
    }
}
