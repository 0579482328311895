package io.tideline.harness.network;

import io.tideline.harness.process.Programs;
import io.tideline.harness.process.Workspace;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A network namespace for each node, all on one bridge that this JVM can reach too. The workspace removes them.
 *
 * <p>The addresses lie in 127.0.0.0/8, so that a packet which outlives its namespace still stays on this machine.
 */
public final class Subnet {
    /** Nobody has this address, so whatever is sent to it vanishes without an error. */
    private static final String NOBODY = "02:00:00:00:00:ff";

    private final String name;
    private final String prefix;

    private Subnet(int number) {
        this.name = "tideline" + number;
        this.prefix = "127." + number / 256 + "." + number % 256 + ".";
    }

    /** What this machine lacks to make one, if anything. */
    public static Optional<String> missingPrerequisite() {
        if (!Programs.run("id", "-u").equals("0")) {
            return Optional.of("network namespaces need root");
        }
        return Stream.of("ip", "tc", "nsenter")
                .filter(program -> !Programs.isInstalled(program))
                .findFirst()
                .map(program -> program + " is not installed (Debian's iproute2 and util-linux are needed)");
    }

    /** {@code number} is a port that the caller has reserved, which keeps other runs out of the subnet too. */
    public static Subnet create(Workspace workspace, int number, int nodes) {
        Subnet subnet = new Subnet(number);
        String hub = subnet.name;
        workspace.addNamespace(hub);
        Programs.run("ip", "-n", hub, "link", "add", "hub", "up", "type", "bridge");
        for (int id = 0; id <= nodes; id++) {
            if (id > 0) {
                workspace.addNamespace(subnet.namespaceOf(id));
                subnet.runIn(id, "ip link set lo up");
            }
            subnet.runIn(id, "ip link add " + hub + " type veth peer name port" + id + " netns " + hub);
            Programs.run("ip", "-n", hub, "link", "set", "port" + id, "master", "hub", "up");
            subnet.runIn(id, "echo 1 > /proc/sys/net/ipv4/conf/" + hub + "/route_localnet");
            subnet.runIn(id, "ip link set " + hub + " up");
            subnet.runIn(id, "ip address add " + subnet.addressOf(id) + "/32 scope link dev " + hub);
            subnet.runIn(
                    id,
                    "ip route add table local " + subnet.prefix + "0/24 dev " + hub + " src " + subnet.addressOf(id));
        }
        return subnet;
    }

    /** Node 0 is this JVM. */
    public String addressOf(int nodeId) {
        return prefix + (100 + nodeId);
    }

    /** The command as run in a node's namespace, by the same process. */
    public List<String> inside(int nodeId, List<String> command) {
        return nodeId == 0
                ? command
                : Stream.concat(Stream.of("nsenter", "--net=/run/netns/" + namespaceOf(nodeId)), command.stream())
                        .toList();
    }

    /** Silently drops all that one node sends to another. The other direction stays open. */
    public void cut(int fromNode, int toNode) {
        runIn(
                fromNode,
                "ip neighbour replace " + addressOf(toNode) + " lladdr " + NOBODY + " nud permanent dev " + name);
    }

    /** Has all that a node sends wait in a queue, for up to 300 ms, as on a congested link. */
    public void congest(int nodeId) {
        runIn(nodeId, "tc qdisc replace dev " + name + " root tbf rate 3mbit burst 16k latency 300ms");
    }

    public void heal(int nodeId) {
        runIn(
                nodeId,
                "ip neighbour flush nud permanent dev " + name + " && tc qdisc replace dev " + name + " root pfifo");
    }

    private String namespaceOf(int nodeId) {
        return name + "-" + nodeId;
    }

    private void runIn(int nodeId, String script) {
        Programs.run(inside(nodeId, List.of("sh", "-c", script)).toArray(String[]::new));
    }
}
