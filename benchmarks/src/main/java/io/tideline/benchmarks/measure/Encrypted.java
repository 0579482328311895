package io.tideline.benchmarks.measure;

import io.tideline.certificates.CertificateAuthority;
import io.tideline.harness.cluster.ClusterNode;
import io.tideline.harness.cluster.Distribution;
import io.tideline.harness.cluster.ForwardingDistribution;
import io.tideline.harness.cluster.NodeLayout;
import io.tideline.harness.cluster.TidelineDistribution;
import io.tideline.harness.process.PortBlock;
import io.tideline.harness.process.Workspace;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A system with TLS between its nodes and on one more listener. The plain one stays, for the harness. */
final class Encrypted extends ForwardingDistribution {
    private final CertificateAuthority authority = CertificateAuthority.generate();
    private final Path identity;
    private final Path trusted;

    Encrypted(Distribution plain, Workspace workspace) {
        super(plain);
        CertificateAuthority.Issued issued = authority.forNode(List.of(PortBlock.HOST), Duration.ofDays(9));
        this.identity = workspace.write("node.pem", List.of(issued.key(), issued.certificate()));
        this.trusted = workspace.write("ca.pem", List.of(authority.certificate()));
    }

    /** For a client of Kafka's, on a cluster whose nodes are these. */
    static Map<String, Object> clientSettings(List<ClusterNode> nodes) {
        Path workspace = Objects.requireNonNull(nodes.get(0).layout().disk().getParent());
        return Map.of(
                "bootstrap.servers",
                nodes.stream().map(node -> addressOf(node.layout())).collect(Collectors.joining(",")),
                "security.protocol",
                "SSL",
                "ssl.truststore.type",
                "PEM",
                "ssl.truststore.location",
                workspace.resolve("ca.pem").toString());
    }

    @Override
    public Map<String, String> settings(NodeLayout node, List<NodeLayout> cluster) {
        Map<String, String> settings = new HashMap<>(super.settings(node, cluster));
        Stream.of("listeners", "advertised.listeners")
                .forEach(key -> settings.computeIfPresent(key, (same, others) -> others + ",SSL://" + addressOf(node)));
        settings.putAll(Map.of(
                "ssl.keystore.type",
                "PEM",
                "ssl.keystore.location",
                identity.toString(),
                "ssl.truststore.type",
                "PEM",
                "ssl.truststore.location",
                trusted.toString(),
                "inter.broker.listener.name",
                "SSL"));
        settings.putAll(
                delegate instanceof TidelineDistribution
                        ? Map.of("peer.security.protocol", "SSL")
                        : Map.of("listener.security.protocol.map", "PLAINTEXT:PLAINTEXT,SSL:SSL,CONTROLLER:SSL"));
        return settings;
    }

    /** The client port of a node that the cluster does not have. */
    private static String addressOf(NodeLayout node) {
        return node.address(node.ports().client() + Measure.NODES);
    }
}
