package io.tideline.cli.prepare;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.broker.Node;
import io.tideline.broker.config.NodeConfig;
import io.tideline.broker.machine.Machine;
import io.tideline.cli.shell.CommandEnvironment;
import io.tideline.console.Console;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.ToIntBiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

/** {@code tideline prepare}. The launcher has this JVM archive its classes when it exits. */
@Command(
        name = "prepare",
        description = {
            "Make nodes and commands start in half the time.",
            "It runs a cluster for a moment, on free ports of loopback, and leaves an archive of Java classes beside the jar. Run it again after an upgrade of Tideline or of Java. A checkout does this by itself."
        },
        footer = "  sudo tideline prepare")
public final class PrepareCommand implements Callable<Integer> {
    private static final int NODES = 3;
    private static final long TIMEOUT_SECONDS = 60;
    private static final List<String> SCRIPT = List.of(
            "topic create training --partitions 3",
            "produce training",
            "consume training --until-end --group training",
            "topic describe training",
            "cluster health --wait");

    private final ToIntBiFunction<CommandEnvironment, String[]> commands;

    /** {@code commands} runs one, and returns its exit status. */
    public PrepareCommand(ToIntBiFunction<CommandEnvironment, String[]> commands) {
        this.commands = commands;
    }

    @Override
    public Integer call() throws IOException {
        Path folder = Files.createTempDirectory("tideline-training");
        List<Node> nodes = new ArrayList<>();
        try {
            List<NodeConfig> configs = configure(folder);
            configs.forEach(config -> nodes.add(Node.start(config, Machine.REAL, Console::new)));
            nodes.forEach(node ->
                    node.ready().orTimeout(TIMEOUT_SECONDS, TimeUnit.SECONDS).join());
            return SCRIPT.stream()
                    .mapToInt(line -> run(line, configs.get(0)))
                    .max()
                    .orElseThrow();
        } finally {
            nodes.forEach(Node::kill);
            try (Stream<Path> files = Files.walk(folder)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    private int run(String line, NodeConfig node) {
        return commands.applyAsInt(
                new CommandEnvironment(
                        new ByteArrayInputStream("a record\n".getBytes(UTF_8)),
                        OutputStream.nullOutputStream(),
                        new PrintWriter(System.err, true, UTF_8),
                        Map.of(),
                        Set.of(),
                        CompletableFuture::new),
                (line + " --bootstrap-server " + node.clientListener()).split(" ", -1));
    }

    private static List<NodeConfig> configure(Path folder) throws IOException {
        List<String> free = freeAddresses(4 * NODES);
        String voters = IntStream.range(0, NODES)
                .mapToObj(id -> id + "@" + free.get(4 * id + 1))
                .collect(Collectors.joining(","));
        return IntStream.range(0, NODES)
                .mapToObj(id -> NodeConfig.of(Map.of(
                        "node.id", Integer.toString(id),
                        "log.dirs", folder.resolve("node-" + id).toString(),
                        "listeners", "PLAINTEXT://" + free.get(4 * id),
                        "peer.listener", free.get(4 * id + 1),
                        "raft.listener", free.get(4 * id + 2),
                        "http.listener", free.get(4 * id + 3),
                        "controller.quorum.voters", voters,
                        "offsets.topic.num.partitions", "1")))
                .toList();
    }

    private static List<String> freeAddresses(int count) throws IOException {
        List<ServerSocket> held = new ArrayList<>();
        try {
            while (held.size() < count) {
                held.add(new ServerSocket(0, 1, InetAddress.getLoopbackAddress()));
            }
            return held.stream()
                    .map(socket -> "127.0.0.1:" + socket.getLocalPort())
                    .toList();
        } finally {
            for (ServerSocket socket : held) {
                socket.close();
            }
        }
    }
}
