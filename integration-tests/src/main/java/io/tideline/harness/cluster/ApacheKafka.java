package io.tideline.harness.cluster;

import static io.tideline.harness.process.PortBlock.HOST;
import static io.tideline.harness.process.PortBlock.address;
import static java.util.stream.Collectors.joining;

import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.Programs;
import io.tideline.harness.process.Wait;
import io.tideline.harness.process.Workspace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.JMException;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.internals.Topic;
import org.apache.kafka.common.message.DescribeQuorumResponseData;
import org.apache.kafka.common.requests.DescribeQuorumRequest;

/** Apache Kafka in KRaft mode, from the jars on this JVM's class path. Voters are both broker and controller. */
public final class ApacheKafka implements Distribution {
    /** The heap and tuning that {@code kafka-server-start.sh} gives a broker. */
    private static final List<String> STOCK_JVM_OPTIONS = List.of(
            "-Xms1G",
            "-Xmx1G",
            "-server",
            "-XX:+UseG1GC",
            "-XX:MaxGCPauseMillis=20",
            "-XX:InitiatingHeapOccupancyPercent=35",
            "-XX:+ExplicitGCInvokesConcurrent",
            "-XX:MaxInlineLevel=15",
            "-Djava.awt.headless=true");

    private final List<String> jvmOptions;

    public ApacheKafka() {
        this(STOCK_JVM_OPTIONS);
    }

    /** With these options in place of the stock heap and tuning. */
    public ApacheKafka(List<String> jvmOptions) {
        this.jvmOptions = List.copyOf(jvmOptions);
    }

    @Override
    public Map<String, String> settings(NodeLayout node, List<NodeLayout> cluster) {
        String voters = cluster.stream()
                .filter(NodeLayout::voter)
                .map(voter -> voter.id() + "@" + address(voter.ports().consensus()))
                .collect(joining(","));
        String clients = "PLAINTEXT://" + address(node.ports().client());
        String controllers = "CONTROLLER://" + address(node.ports().consensus());
        return Map.of(
                "node.id",
                Integer.toString(node.id()),
                "process.roles",
                node.voter() ? "broker,controller" : "broker",
                // Not the disk's root: Kafka takes lost+found for a malformed partition.
                "log.dirs",
                node.disk().resolve("kafka").toString(),
                "listeners",
                node.voter() ? clients + "," + controllers : clients,
                "advertised.listeners",
                clients,
                "controller.listener.names",
                "CONTROLLER",
                "controller.quorum.voters",
                voters,
                // Else no test could ask for quick heartbeats.
                "group.consumer.min.heartbeat.interval.ms",
                "1",
                // Else retention would not run in a node's first 30 s.
                "log.initial.task.delay.ms",
                "0");
    }

    @Override
    public void prepare(List<Path> nodeFiles, Workspace workspace) {
        String clusterId = "--cluster-id=" + Uuid.randomUuid();
        List<ChildProcess> formats = new ArrayList<>();
        for (Path file : nodeFiles) {
            List<String> format = java(
                    List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"),
                    List.of("kafka.tools.StorageTool", "format", clusterId, "--config=" + file));
            formats.add(workspace.start("format", format));
        }
        formats.forEach(format -> format.awaitSuccess(Wait.LIMIT));
    }

    @Override
    public List<String> command(NodeLayout node, Path nodeFile, Workspace workspace) {
        List<String> flags = new ArrayList<>(jvmOptions);
        flags.addAll(List.of(
                "-Djava.io.tmpdir=" + workspace.folder("tmp"),
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=info",
                "-Djava.rmi.server.hostname=" + HOST,
                "-Dcom.sun.management.jmxremote.host=" + HOST,
                "-Dcom.sun.management.jmxremote.port=" + node.ports().monitoring(),
                "-Dcom.sun.management.jmxremote.rmi.port=" + node.ports().monitoring(),
                "-Dcom.sun.management.jmxremote.authenticate=false",
                "-Dcom.sun.management.jmxremote.ssl=false"));
        return java(flags, List.of("kafka.Kafka", nodeFile.toString()));
    }

    /** Asks for the quorum's leader, because Kafka's Metadata and DescribeCluster name a broker picked at random. */
    @Override
    public int controllerId(ClusterNode node) {
        DescribeQuorumResponseData quorum = node.call(
                DescribeQuorumRequest.singletonRequest(Topic.CLUSTER_METADATA_TOPIC_PARTITION),
                0,
                DescribeQuorumResponseData.class);
        return quorum.topics().stream()
                .flatMap(topic -> topic.partitions().stream())
                .filter(partition -> partition.errorCode() == 0)
                .mapToInt(partition -> partition.leaderId())
                .findFirst()
                .orElse(-1);
    }

    @Override
    @SuppressWarnings("BanJNDI") // The other end is our own child process, on loopback.
    public long isrShrinks(ClusterNode node) {
        String url =
                "service:jmx:rmi:///jndi/rmi://" + address(node.layout().ports().monitoring()) + "/jmxrmi";
        try (JMXConnector jmx = JMXConnectorFactory.connect(new JMXServiceURL(url))) {
            ObjectName meter = new ObjectName("kafka.server:type=ReplicaManager,name=IsrShrinksPerSec");
            return (Long) jmx.getMBeanServerConnection().getAttribute(meter, "Count");
        } catch (IOException | JMException e) {
            throw new IllegalStateException("Cannot read the ISR shrinks of " + node, e);
        }
    }

    private static List<String> java(List<String> flags, List<String> mainAndArguments) {
        List<String> command = new ArrayList<>(List.of(Programs.java(), "-cp", System.getProperty("java.class.path")));
        command.addAll(flags);
        command.addAll(mainAndArguments);
        return command;
    }
}
