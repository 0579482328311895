package io.tideline.integration.launcher;

import static io.tideline.harness.process.Wait.waitFor;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.harness.cluster.MixedReleases;
import io.tideline.harness.cluster.PreviousRelease;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.process.Checkout;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.PortBlock;
import io.tideline.harness.process.Wait;
import io.tideline.harness.process.Workspace;
import io.tideline.integration.fixture.Prerequisites;
import io.tideline.integration.fixture.Slow;
import io.tideline.integration.fixture.TidelineOnly;
import io.tideline.integration.fixture.WorkspaceExtension;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;

/** Hosts named as in Compose files. Each process resolves them to loopback through a hosts file of the test's. */
@Slow
@TidelineOnly("The voters' settings and 'cluster init' are Tideline's own")
@ExtendWith(WorkspaceExtension.class)
@Timeout(value = 15, unit = TimeUnit.MINUTES)
class UnderscoredHostsIT {
    private static final List<Integer> IDS = List.of(1, 2, 3);

    private Workspace workspace;
    private PortBlock ports;
    private Path hosts;

    @BeforeEach
    void nameTheHosts(Workspace workspace) {
        this.workspace = workspace;
        ports = workspace.reservePorts();
        hosts = workspace.write(
                "hosts",
                List.of(
                        "127.0.0.1 localhost kafka_1 kafka-1 other_name",
                        "127.0.0.2 kafka_2 kafka-2",
                        "127.0.0.3 kafka_3 kafka_3.shop_default"));
        TidelineDistribution.build(workspace);
    }

    @Test
    void securedClusterServesItsClientsAndNamesADeadVoterOnce() throws IOException {
        int port = ports.of(1).client();
        List<String> names = List.of("kafka_1", "kafka_2", "kafka_3.shop_default");
        run(0, "cluster init --out prod --port %d --hosts %s".formatted(port, String.join(",", names)));
        List<ChildProcess> nodes = new ArrayList<>();
        for (String name : names) {
            // On one machine, the nodes cannot all bind every interface.
            Path file = workspace.root().resolve("prod/" + name + "/node.properties");
            Files.writeString(
                    file,
                    Files.readString(file)
                            .replace("0.0.0.0:", name + ":")
                            .replace("127.0.0.1:", "127.0.0.%d:".formatted(nodes.size() + 1)));
            nodes.add(startNode(Checkout.launcher(), file));
        }
        nodes.forEach(node -> awaitLine(node, "is ready for clients"));

        workspace.write("records", List.of("hello"));
        run(0, "topic create greetings --replicas 3 --config prod/admin.properties");
        run(0, "produce greetings --file records --config prod/admin.properties");
        assertThat(run(0, "consume greetings --from-beginning --until-end --config prod/admin.properties"))
                .contains("hello");
        run(0, "doctor --config prod/admin.properties");
        assertThat(run(1, "topic list --config prod/admin.properties -b other_name:" + port))
                .contains("its certificate is for kafka_1, and not for other_name");

        for (int attempt = 0; attempt < 3; attempt++) {
            try (Socket withoutTls = new Socket(
                    InetAddress.getAllByName(PortBlock.HOST)[0], ports.of(1).consensus())) {
                withoutTls.setSoTimeout((int) Wait.LIMIT.toMillis());
                withoutTls.getOutputStream().write("PRI * HTTP/2.0\r\n\r\n".getBytes(UTF_8));
                withoutTls.getInputStream().readAllBytes();
            }
        }

        nodes.get(1).kill();
        nodes.get(2).kill();
        ChildProcess survivor = nodes.get(0);
        awaitLine(survivor, "requesting votes", "Connection refused", "kafka_2");
        awaitLine(survivor, "requesting votes", "Connection refused", "kafka_3");
        // It stands for election about once a second while this command waits in vain.
        assertThat(command("topic create late --timeout 8s --config prod/admin.properties")
                        .awaitExit())
                .isNotZero();
        assertThat(survivor.output())
                .filteredOn(line -> line.contains("requesting votes") && line.contains("Connection refused"))
                .hasSize(2);
        assertThat(survivor.output())
                .filteredOn(line -> line.contains("not an SSL/TLS record"))
                .hasSize(1);
        assertThat(survivor.output()).noneMatch(line -> line.contains("TRACE"));
    }

    @Test
    void votersThatThePreviousReleaseLeftWithoutAControllerElectOne() throws IOException {
        List<Path> files = filesInTheClear("kafka_1", "kafka_2", "kafka_3");
        List<ChildProcess> old = startPreviousRelease(files);
        old.forEach(node -> awaitLine(node, "Throwable: TRACE"));

        old.forEach(ChildProcess::kill);
        List<ChildProcess> upgraded =
                files.stream().map(file -> startNode(Checkout.launcher(), file)).toList();

        upgraded.forEach(node -> awaitLine(node, "is ready for clients"));
        run(0, "topic create greetings --replicas 3 -b kafka_1:" + ports.of(1).client());
        try (Socket browser = new Socket(
                InetAddress.getAllByName(PortBlock.HOST)[0], ports.of(1).monitoring())) {
            browser.getOutputStream()
                    .write("GET / HTTP/1.1\r\nHost: kafka_1:%d\r\nConnection: close\r\n\r\n"
                            .formatted(browser.getPort())
                            .getBytes(UTF_8));
            browser.setSoTimeout((int) Wait.LIMIT.toMillis());
            assertThat(new String(browser.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 200");
        }
    }

    @Test
    void voterOfThePreviousReleaseThatNobodyCouldDialGetsItsVote() {
        List<Path> files = filesInTheClear("kafka-1", "kafka-2", "kafka_3");
        List<ChildProcess> old = startPreviousRelease(files);
        awaitLine(old.get(0), "is ready for clients");

        old.get(0).kill();
        old.get(1).kill();
        ChildProcess upgraded = startNode(Checkout.launcher(), files.get(0));

        // Its only majority is with the third, which still runs the previous release.
        awaitLine(upgraded, "is ready for clients");
        run(
                0,
                "topic create greetings --replicas 1 -b "
                        + PortBlock.address(ports.of(1).client()));
    }

    private List<ChildProcess> startPreviousRelease(List<Path> files) {
        Prerequisites.requirePreviousRelease();
        new MixedReleases(node -> Map.of(), List.of()).prepare(files, workspace);
        return files.stream()
                .map(file -> startNode(PreviousRelease.launcher(), file))
                .toList();
    }

    private List<Path> filesInTheClear(String... names) {
        String voters = IDS.stream()
                .map(id -> "%d@%s:%d".formatted(id, names[id - 1], ports.of(id).peer()))
                .collect(Collectors.joining(","));
        return IDS.stream().map(id -> fileInTheClear(id, names[id - 1], voters)).toList();
    }

    private Path fileInTheClear(int id, String name, String voters) {
        String host = name + ":";
        PortBlock.Ports own = ports.of(id);
        return workspace.write(
                "node-" + id + ".properties",
                List.of(
                        "node.id=" + id,
                        "log.dirs=" + workspace.folder("disk-" + id),
                        "controller.quorum.voters=" + voters,
                        "listeners=PLAINTEXT://" + host + own.client(),
                        "peer.listener=" + host + own.peer(),
                        "raft.listener=" + host + own.consensus(),
                        "http.listener=" + PortBlock.address(own.monitoring()),
                        "allow.unauthenticated.network.access=true"));
    }

    private ChildProcess startNode(Path launcher, Path file) {
        String options = "TIDELINE_JAVA_OPTS=-XX:TieredStopAtLevel=1 -Djdk.net.hosts.file=" + hosts.getFileName();
        return workspace.start("node", List.of("env", options, launcher.toString(), "server", file.toString()));
    }

    private ChildProcess command(String words) {
        return workspace.start(
                "command",
                Stream.concat(
                                Stream.of(
                                        "env",
                                        "TIDELINE_COMMAND_JAVA_OPTS=-Djdk.net.hosts.file=" + hosts.getFileName()),
                                Checkout.tideline(words.split(" ", -1)).stream())
                        .toList());
    }

    private String run(int status, String words) {
        ChildProcess command = command(words);
        assertThat(command.awaitExit()).as(command::lastWords).isEqualTo(status);
        return String.join("\n", command.output());
    }

    private static void awaitLine(ChildProcess node, String... parts) {
        waitFor("a line with " + List.of(parts))
                .failFast(() -> assertThat(node.isAlive()).as(node::lastWords).isTrue())
                .until(() ->
                        node.output().stream().anyMatch(line -> Stream.of(parts).allMatch(line::contains)));
    }
}
