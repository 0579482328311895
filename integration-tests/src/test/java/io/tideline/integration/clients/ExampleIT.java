package io.tideline.integration.clients;

import static io.tideline.harness.process.Wait.waitFor;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.Cluster;
import io.tideline.harness.process.Checkout;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.Programs;
import io.tideline.harness.process.Wait;
import io.tideline.harness.process.Workspace;
import io.tideline.harness.wire.Requests;
import io.tideline.integration.fixture.ClusterExtension;
import io.tideline.integration.fixture.Commands;
import io.tideline.integration.fixture.FastTimers;
import io.tideline.integration.fixture.Names;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The example as the client's build has made it, outside the reactor. */
@ExtendWith(WorkspaceExtension.class)
@TidelineOnly("It would only take longer")
class ExampleIT {
    @RegisterExtension
    static final ClusterExtension CLUSTER = ClusterExtension.of(FastTimers.THREE_NODES);

    private static final Path BUILT = Checkout.root().resolve("client/target/examples/orders/target");

    private final String topic = Names.fresh("orders");

    @Test
    void exampleSendsTenThousandOrdersAndItsThreadsReadThem(Cluster cluster, Workspace workspace) {
        cluster.topics().create(Requests.topic(topic, 6, 3));
        start("SendOrders", cluster, workspace).awaitSuccess(Wait.LIMIT);

        ChildProcess readers = start("ReadOrders", cluster, workspace);
        waitFor("every order")
                .failFast(() ->
                        assertThat(readers.isAlive()).as(readers::lastWords).isTrue())
                .until(() -> readers.output().stream()
                                .map(line -> line.replaceFirst(".* order-", ""))
                                .distinct()
                                .count()
                        == 10_000);
        Commands commands = new Commands(cluster.bootstrapServers());
        waitFor("three members")
                .until(() ->
                        commands
                                        .json("group describe " + topic + "-readers")
                                        .get("members")
                                        .findValues("assignment")
                                        .stream()
                                        .filter(share -> share.size() == 2)
                                        .count()
                                == 3);
        readers.terminate();

        assertThat(readers.output())
                .allMatch(line -> line.matches("reader-[123] partition=[0-5] offset=\\d+ customer-\\d+ order-\\d+"));
        assertThat(commands.json("group describe " + topic + "-readers")
                        .get("lag")
                        .asLong())
                .isZero();
    }

    @Test
    void clientBringsNothingOfKafkaRatisProtobufOrMicrometer() throws IOException {
        try (Stream<Path> jars = Files.list(BUILT.resolve("dependency"))) {
            assertThat(jars.map(jar -> jar.getFileName().toString()))
                    .anyMatch(jar -> jar.startsWith("tideline-client"))
                    .noneMatch(jar -> jar.matches(".*(kafka|ratis|protobuf|micrometer).*"));
        }
    }

    private ChildProcess start(String program, Cluster cluster, Workspace workspace) {
        return workspace.start(
                program,
                List.of(
                        Programs.java(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        BUILT.resolve("orders.jar").toString(),
                        "example." + program,
                        cluster.bootstrapServers(),
                        topic));
    }
}
