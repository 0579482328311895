package io.tideline.testkit;

import static io.tideline.testkit.ClusterResources.MAX_NODES;
import static java.util.Objects.requireNonNull;

import io.tideline.testkit.logging.NodeLoggers;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** The shape and the settings of a {@link TestCluster}. It can start any number of them. */
public final class ClusterBuilder {
    private final Map<String, String> settings = new HashMap<>();
    private final Map<Integer, Map<String, String>> nodeSettings = new TreeMap<>();
    private final Set<String> users = new HashSet<>();
    private SecurityProtocol security = SecurityProtocol.PLAINTEXT;
    private int nodes = 3;
    private OptionalInt voters = OptionalInt.empty();
    private Duration timeout = Duration.ofSeconds(30);

    ClusterBuilder() {}

    /** From the attributes that the kit's annotations have in common. */
    static ClusterBuilder ofAttributes(
            int nodes, int voters, String[] settings, SecurityProtocol security, String[] users) {
        ClusterBuilder builder =
                new ClusterBuilder().nodes(nodes).security(security).users(users);
        if (voters != 0) {
            builder.voters(voters);
        }
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            if (parts.length < 2) {
                throw new IllegalArgumentException("Write the setting '%s' as name=value.".formatted(setting));
            }
            builder.setting(parts[0].strip(), parts[1]);
        }
        return builder;
    }

    /** From 1 to 9, and 3 by default. Their ids count from 1. */
    public ClusterBuilder nodes(int count) {
        if (count < 1 || count > MAX_NODES) {
            throw new IllegalArgumentException("A test cluster has 1 to %s nodes, not %s.".formatted(MAX_NODES, count));
        }
        nodes = count;
        return this;
    }

    /** How many of the first nodes elect the controller: 1, 3 or 5. By default 3, or 1 if there are fewer nodes. */
    public ClusterBuilder voters(int count) {
        if (count != 1 && count != 3 && count != 5) {
            throw new IllegalArgumentException("A cluster has 1, 3 or 5 voters, not %s.".formatted(count));
        }
        voters = OptionalInt.of(count);
        return this;
    }

    /** A setting for every node, those added later too. Ids, addresses and folders are the kit's to set. */
    public ClusterBuilder setting(String name, String value) {
        settings.put(requireSettable(name), requireNonNull(value, "value"));
        return this;
    }

    /** A setting for one node, which wins over one for every node. */
    public ClusterBuilder setting(int node, String name, String value) {
        nodeSettings
                .computeIfAbsent(node, unused -> new HashMap<>())
                .put(requireSettable(name), requireNonNull(value, "value"));
        return this;
    }

    /**
     * How clients connect, which is {@code PLAINTEXT} by default. For any other protocol the kit generates certificates
     * and passwords, and a super user named {@code admin}: see {@link TestCluster#clientProperties()}.
     */
    public ClusterBuilder security(SecurityProtocol protocol) {
        security = requireNonNull(protocol, "protocol");
        return this;
    }

    /** Adds users beside {@code admin}, who may do nothing until ACLs allow it. They need {@link #security}. */
    public ClusterBuilder users(String... names) {
        for (String name : names) {
            users.add(ClusterSecurity.requireUserName(name));
        }
        return this;
    }

    /** How long each of the cluster's waits may take. 30 seconds by default. */
    public ClusterBuilder timeout(Duration limit) {
        if (limit.toMillis() < 1) {
            throw new IllegalArgumentException("The timeout must be a millisecond or more, not %s.".formatted(limit));
        }
        timeout = limit;
        return this;
    }

    /**
     * Starts the nodes, and returns when all of them serve clients. The caller must close the cluster.
     *
     * @throws IllegalArgumentException if a setting is unknown or has a bad value
     */
    public TestCluster start() {
        int voterCount = voters.orElse(nodes < 3 ? 1 : 3);
        if (voterCount > nodes) {
            throw new IllegalArgumentException(
                    "Cannot have %s voters among %s nodes: add nodes.".formatted(voterCount, nodes));
        }
        for (int node : nodeSettings.keySet()) {
            if (node < 1 || node > nodes) {
                throw new IllegalArgumentException(
                        "There is a setting for node %s, but the cluster's nodes are 1 to %s.".formatted(node, nodes));
            }
        }
        if (security == SecurityProtocol.PLAINTEXT && !users.isEmpty()) {
            throw new IllegalArgumentException("A cluster has no users under PLAINTEXT: set 'security' to SASL_SSL.");
        }
        NodeLoggers.configure();
        ClusterResources resources = ClusterResources.layOut(
                IntStream.rangeClosed(1, nodes).mapToObj(this::settingsOf).toList(), voterCount, security, users);
        try {
            ClusterResources.together(resources.hosts(), TestHost::start);
            new ClusterObserver(resources, timeout, () -> {}).awaitRegistered();
            return new TestCluster(resources, settings, timeout);
        } catch (RuntimeException | Error failure) {
            try (resources) {
                throw failure;
            }
        }
    }

    private Map<String, String> settingsOf(int node) {
        Map<String, String> all = new HashMap<>(settings);
        all.putAll(nodeSettings.getOrDefault(node, Map.of()));
        return all;
    }

    static String requireSettable(String name) {
        if (ClusterResources.OWN_SETTINGS.contains(name)) {
            throw new IllegalArgumentException("The test kit sets '%s' itself: leave it out.".formatted(name));
        }
        return name;
    }
}
