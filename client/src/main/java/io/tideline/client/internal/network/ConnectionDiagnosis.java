package io.tideline.client.internal.network;

import io.tideline.client.Diagnosis;
import io.tideline.client.Diagnosis.Finding;
import io.tideline.client.Diagnosis.Step;
import io.tideline.client.internal.ClientCounters;
import io.tideline.client.internal.ClientLoop;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeConfigsRequest;
import io.tideline.protocol.message.DescribeConfigsRequest.DescribeConfigsResource;
import io.tideline.protocol.message.DescribeConfigsResponse.DescribeConfigsResult;
import io.tideline.protocol.message.MetadataResponse;
import io.tideline.protocol.message.MetadataResponse.MetadataResponseBroker;
import java.net.InetAddress;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLPeerUnverifiedException;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** Opens one connection in the usual way, with no retry, and reports how each step went. Owned by the loop. */
public final class ConnectionDiagnosis {
    private static final Duration EXPIRY_NOTICE = Duration.ofDays(30);
    private static final byte NODE_TYPE = 4;

    private final ClientSettings settings;
    private final NodeConnection connection;
    private final OptionalInt node;
    private @Nullable MetadataResponse reportedCluster;

    private ConnectionDiagnosis(ClientLoop loop, ClientSettings settings, Endpoint address, OptionalInt node) {
        this.settings = settings;
        this.connection = new NodeConnection(address, loop, settings, new ClientCounters());
        this.node = node;
    }

    /** The given addresses, and then those that the first of them to answer lists. */
    public static CompletableFuture<List<Diagnosis>> ofCluster(ClientLoop loop, ClientSettings settings) {
        List<ConnectionDiagnosis> given = settings.bootstrap().stream()
                .map(address -> new ConnectionDiagnosis(loop, settings, address, OptionalInt.empty()))
                .toList();
        return ClientLoop.all(given.stream().map(ConnectionDiagnosis::open).toList())
                .thenCompose(opened -> {
                    MetadataResponse cluster = given.stream()
                            .flatMap(one -> Stream.ofNullable(one.reportedCluster))
                            .findFirst()
                            .orElseGet(() -> MetadataResponse.builder().build());
                    List<ConnectionDiagnosis> listed = cluster.brokers().stream()
                            .sorted(Comparator.comparingInt(MetadataResponseBroker::nodeId))
                            .map(node -> new ConnectionDiagnosis(
                                    loop, settings, addressOf(node), OptionalInt.of(node.nodeId())))
                            .toList();
                    return ClientLoop.all(Stream.concat(
                                    given.stream().map(one -> one.conclude(cluster)),
                                    listed.stream().map(one -> one.open().thenCompose(done -> one.conclude(cluster))))
                            .toList());
                });
    }

    private CompletableFuture<Void> open() {
        connection.open(cluster -> {
            reportedCluster = cluster;
            return Optional.empty();
        });
        return connection
                .ready()
                .handle((open, failure) -> failure)
                .thenCompose(failure ->
                        failure == null ? CompletableFuture.completedFuture(null) : connection.diagnoseHangUp());
    }

    private CompletableFuture<Diagnosis> conclude(MetadataResponse expected) {
        return (reportedCluster == null
                        ? CompletableFuture.completedFuture(failure())
                        : identify(reportedCluster, expected))
                .thenApply(last -> {
                    connection.abandon();
                    List<Finding> findings = new ArrayList<>();
                    Stream.of(Step.values())
                            .takeWhile(step -> step != last.step())
                            .forEach(step -> findings.add(success(step)));
                    findings.add(last);
                    return new Diagnosis(connection.address().toString(), node, List.copyOf(findings));
                });
    }

    private Finding success(Step step) {
        ConnectionSetup setup = connection.setup();
        return switch (step) {
            case NAME ->
                passed(
                        step,
                        setup.dialer().hosts().stream()
                                .map(InetAddress::getHostAddress)
                                .collect(Collectors.joining(", ")));
            case CONNECTION, IDENTITY -> passed(step, "open");
            case TLS -> setup.engine().map(ConnectionDiagnosis::describe).orElseGet(() -> passed(step, "not used"));
            case PROTOCOL -> passed(step, connection.isTideline() ? "Tideline" : "Kafka, or one that speaks like it");
            case LOGIN -> passed(step, Objects.toString(settings.credentials(), "none needed"));
        };
    }

    private static Finding describe(SSLEngine engine) {
        SSLSession session = engine.getSession();
        X509Certificate certificate;
        try {
            certificate = (X509Certificate) session.getPeerCertificates()[0];
        } catch (SSLPeerUnverifiedException e) {
            return passed(Step.TLS, session.getProtocol());
        }
        Duration left = Duration.between(Instant.now(), ClientTrustManager.expiryOf(certificate));
        return new Finding(
                Step.TLS,
                true,
                "%s, for %s, from %s, until %s"
                        .formatted(
                                session.getProtocol(),
                                ClientTrustManager.namesOf(certificate),
                                ClientTrustManager.issuerOf(certificate),
                                ClientTrustManager.expiryOf(certificate)),
                left.compareTo(EXPIRY_NOTICE) < 0
                        ? Optional.of("Renew the certificate: it expires within %s days.".formatted(left.toDays() + 1))
                        : Optional.empty());
    }

    private Finding failure() {
        Step step = connection.setup().step();
        Optional<RejectedConnectionException> refusal = connection.refusal();
        if (refusal.isPresent()) {
            // What TLS objects to can show as late as with the first request.
            return failed(
                    step == Step.PROTOCOL ? Step.TLS : step,
                    refusal.get().reason(),
                    refusal.get().remedy());
        }
        String advertised = node.isPresent() ? " Node " + node.getAsInt() + " has it from advertised.listeners." : "";
        return failed(
                step,
                connection.fault().orElse("no answer"),
                switch (step) {
                    case NAME -> "Check the name, and that this machine can resolve it." + advertised;
                    case CONNECTION ->
                        "Check the address, that the node is running, and that no firewall is between." + advertised;
                    case TLS, PROTOCOL ->
                        "Check that this is a client listener's port, and that the node has connections to spare."
                                + advertised;
                    case LOGIN, IDENTITY -> "See the node's log.";
                });
    }

    private CompletableFuture<Finding> identify(MetadataResponse actual, MetadataResponse expected) {
        String cluster = "cluster " + actual.clusterId();
        String remedy = node.isPresent()
                ? "Give node %s an address of its own in advertised.listeners.".formatted(node.getAsInt())
                : "Give only the addresses of one cluster.";
        if (!Objects.equals(actual.clusterId(), expected.clusterId())) {
            return CompletableFuture.completedFuture(failed(
                    Step.IDENTITY, "it belongs to %s, and not to %s".formatted(cluster, expected.clusterId()), remedy));
        }
        if (node.isEmpty()) {
            int count = actual.brokers().size();
            return CompletableFuture.completedFuture(
                    passed(Step.IDENTITY, "%s, with %s live node%s".formatted(cluster, count, count == 1 ? "" : "s")));
        }
        String wanted = Integer.toString(node.getAsInt());
        boolean isShared = expected.brokers().stream()
                .anyMatch(other ->
                        other.nodeId() != node.getAsInt() && addressOf(other).equals(connection.address()));
        // No response carries the id of its node, but DescribeConfigs succeeds only for the node's own id.
        DescribeConfigsRequest question = new DescribeConfigsRequest(
                List.of(new DescribeConfigsResource(NODE_TYPE, wanted, List.of("node.id"))), false, false);
        return connection
                .call(Apis.DESCRIBE_CONFIGS, question, RequestTimeouts.upTo(settings.connectTimeout()))
                .thenApply(response -> {
                    DescribeConfigsResult answer = response.results().get(0);
                    if (answer.errorCode() == ErrorCode.INVALID_REQUEST.code()
                            || answer.configs().stream()
                                    .anyMatch(id -> id.value() != null && !wanted.equals(id.value()))) {
                        return failed(Step.IDENTITY, "another node than %s answers here".formatted(wanted), remedy);
                    } else if (answer.errorCode() == ErrorCode.NONE.code()) {
                        return passed(Step.IDENTITY, "node %s of %s".formatted(wanted, cluster));
                    }
                    return isShared
                            ? failed(Step.IDENTITY, "another node advertises the same address", remedy)
                            : passed(Step.IDENTITY, cluster + "; which node, this user may not ask");
                })
                .exceptionally(failure -> failed(Step.IDENTITY, NodeDialer.describe(failure), "See the node's log."));
    }

    private static Endpoint addressOf(MetadataResponseBroker node) {
        return new Endpoint(node.host(), node.port());
    }

    private static Finding passed(Step step, String detail) {
        return new Finding(step, true, detail, Optional.empty());
    }

    private static Finding failed(Step step, String detail, String advice) {
        return new Finding(step, false, detail, Optional.of(advice));
    }
}
