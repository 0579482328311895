package io.tideline.cli.admin;

import io.tideline.protocol.Endpoint;
import io.tideline.protocol.connection.BlockingConnection;
import io.tideline.protocol.message.ApiVersionsRequest;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.DescribeClusterRequest;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Calls a cluster through the first of its nodes that answers. Every failure is a {@link CommandFailure}. For one thread. */
public final class ClusterConnection implements AutoCloseable {
    private static final String CLIENT_ID = "tideline-cli";

    /** For what a node answers by itself. */
    private static final Duration LOCAL_TIMEOUT = Duration.ofSeconds(5);

    /** A node waits 30 s for the controller, and its own refusal says more. */
    private static final Duration CHANGE_TIMEOUT = Duration.ofSeconds(35);

    private final Set<Endpoint> addresses;
    private @Nullable BlockingConnection connection;

    ClusterConnection(List<Endpoint> addresses) {
        this.addresses = new LinkedHashSet<>(addresses);
    }

    /** Sends a request once. */
    public <RequestT extends Message, ResponseT extends Message> ResponseT call(
            Api<RequestT, ResponseT> api, RequestT request) {
        BlockingConnection node = open();
        try {
            return node.call(api, request, CHANGE_TIMEOUT);
        } catch (IOException e) {
            close();
            throw new CommandFailure(
                    "The node at %s did not answer %s (%s). It may have acted on it: check before you try again."
                            .formatted(node.address(), api, describe(e)),
                    e);
        }
    }

    /** Sends a request that changes nothing and needs no controller, and asks another node if this one has gone. */
    public <RequestT extends Message, ResponseT extends Message> ResponseT read(
            Api<RequestT, ResponseT> api, RequestT request) {
        try {
            return open().call(api, request, LOCAL_TIMEOUT);
        } catch (IOException gone) {
            close();
            return call(api, request);
        }
    }

    /** Adds the live nodes to those that are tried, for a command that may outlast the ones it was given. */
    public void discoverNodes() {
        read(Apis.DESCRIBE_CLUSTER, DescribeClusterRequest.builder().build())
                .brokers()
                .forEach(node -> addresses.add(new Endpoint(node.host(), node.port())));
    }

    @Override
    public void close() {
        BlockingConnection closing = connection;
        connection = null;
        if (closing != null) {
            try {
                closing.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    private BlockingConnection open() {
        if (connection != null) {
            return connection;
        }
        List<String> faults = new ArrayList<>();
        for (Endpoint address : addresses) {
            BlockingConnection candidate = new BlockingConnection(address, CLIENT_ID);
            connection = candidate;
            try {
                greet(candidate);
                return candidate;
            } catch (IOException e) {
                close();
                faults.add("%s (%s)".formatted(address, describe(e)));
            }
        }
        throw new CommandFailure("Cannot reach a node at %s: start the cluster, or give its address with --bootstrap."
                .formatted(String.join(" or ", faults)));
    }

    /** Finds out that a node is frozen, or is no node at all, before anything is sent that could have an effect. */
    private static void greet(BlockingConnection candidate) throws IOException {
        boolean isTideline =
                candidate
                        .call(Apis.API_VERSIONS, new ApiVersionsRequest(CLIENT_ID, "1"), LOCAL_TIMEOUT)
                        .apiKeys()
                        .stream()
                        .anyMatch(served -> served.apiKey() == Apis.DESCRIBE_NODES.key());
        if (!isTideline) {
            throw new ProtocolException("Tideline's own APIs are missing");
        }
    }

    private static String describe(IOException failure) {
        if (failure instanceof ProtocolException) {
            return "not a Tideline node's client port";
        } else if (failure instanceof UnknownHostException) {
            return "unknown host";
        } else if (failure instanceof SocketTimeoutException) {
            return "no answer in time";
        } else if (failure instanceof EOFException) {
            return "it closed the connection";
        }
        return String.valueOf(failure.getMessage()).toLowerCase(Locale.ROOT);
    }
}
