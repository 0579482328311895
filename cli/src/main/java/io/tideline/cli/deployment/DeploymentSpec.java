package io.tideline.cli.deployment;

import static io.tideline.cli.shell.CommandFailure.requireUsage;
import static java.util.stream.Collectors.joining;

import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that a node's folder is generated from, except the certificate authority. It is saved, since the folders
 * may be moved to their hosts.
 *
 * @param aliases further names that every node's certificate has
 * @param credentials the admin's credentials, as a node's file has them
 */
record DeploymentSpec(
        List<Member> members,
        List<Integer> voterIds,
        List<HostName> aliases,
        NodePorts ports,
        boolean mutualTls,
        String credentials) {
    private static final Set<Integer> QUORUM_SIZES = Set.of(1, 3, 5);

    record Member(int id, HostName host) {}

    DeploymentSpec {
        Set<String> folders = new HashSet<>();
        Set<Integer> ids = new HashSet<>();
        for (Member member : members) {
            HostName host = member.host();
            requireUsage(
                    folders.add(host.folderName()),
                    "%s has a node already: give each node a host of its own.".formatted(host));
            requireUsage(
                    member.id() >= 0 && ids.add(member.id()),
                    "%s cannot be node %d: choose an unused id of 0 or more.".formatted(host, member.id()));
            requireUsage(
                    host.isLoopback() == members.get(0).host().isLoopback(),
                    "%s and %s could not dial each other, as only one is on loopback: name hosts as the others know them."
                            .formatted(members.get(0).host(), host));
            requireUsage(
                    !DeploymentLayout.isOwnName(host.folderName()),
                    "'%s' is a name that the cluster's folder needs for itself: use the host's full name or address."
                            .formatted(host));
        }
        requireUsage(
                QUORUM_SIZES.contains(voterIds.size()) && ids.containsAll(voterIds),
                "A cluster has 1, 3 or 5 voters, and no more than it has hosts.");
    }

    /** Nodes are numbered from 1, and the first ones vote: by default, as many as make sense. */
    static DeploymentSpec create(
            List<HostName> hosts,
            @Nullable Integer voters,
            List<HostName> aliases,
            NodePorts ports,
            boolean mutualTls,
            String credentials) {
        int most = hosts.size() >= 5 ? 5 : hosts.size() >= 3 ? 3 : 1;
        requireUsage(
                voters == null || (QUORUM_SIZES.contains(voters) && voters <= most),
                "--voters must be 1, 3 or 5, and no more than there are hosts.");
        return new DeploymentSpec(
                IntStream.range(0, hosts.size())
                        .mapToObj(index -> new Member(index + 1, hosts.get(index)))
                        .toList(),
                IntStream.rangeClosed(1, voters == null ? most : voters).boxed().toList(),
                aliases,
                ports,
                mutualTls,
                credentials);
    }

    static DeploymentSpec read(Path file) throws IOException {
        Properties fields = new Properties();
        try {
            fields.load(new StringReader(Files.readString(file)));
            return new DeploymentSpec(
                    items(fields, "nodes", DeploymentSpec::member),
                    items(fields, "voters", Integer::valueOf),
                    items(fields, "aliases", HostName::parse),
                    new NodePorts(Integer.parseInt(field(fields, "port"))),
                    Boolean.parseBoolean(field(fields, "mutual.tls")),
                    field(fields, "credentials"));
        } catch (CommandFailure | IllegalArgumentException e) {
            throw new CommandFailure(Exit.REFUSED, "Cannot read %s, so correct it. %s".formatted(file, e.getMessage()));
        }
    }

    String toText() {
        return """
                # What 'tideline cluster add-host', 'renew' and 'issue-client' go by. No node reads this file.
                # Bring it up to date when you retire a node or change the voters.
                nodes=%s
                voters=%s
                aliases=%s
                port=%s
                mutual.tls=%s
                credentials=%s
                """.formatted(
                        join(members, member -> member.id() + "@" + member.host()),
                        join(voterIds, id -> id),
                        join(aliases, HostName::name),
                        ports.client(),
                        mutualTls,
                        credentials);
    }

    DeploymentSpec with(Member newcomer) {
        List<Member> all = new ArrayList<>(members);
        all.add(newcomer);
        return new DeploymentSpec(all, voterIds, aliases, ports, mutualTls, credentials);
    }

    int nextId() {
        return members.stream().mapToInt(Member::id).max().orElse(0) + 1;
    }

    Member memberOn(HostName host) {
        return members.stream()
                .filter(member -> member.host().equals(host))
                .findAny()
                .orElseThrow(() -> new CommandFailure(
                        Exit.NOT_FOUND,
                        "The cluster has no node on %s: its hosts are %s."
                                .formatted(host, join(members, Member::host))));
    }

    boolean isVoter(Member member) {
        return voterIds.contains(member.id());
    }

    /** As {@code controller.quorum.voters} has them. */
    String voterList() {
        return join(
                members.stream().filter(this::isVoter).toList(),
                voter -> voter.id() + "@" + voter.host().at(ports.peer()));
    }

    String bootstrapServers(int port) {
        return join(members, member -> member.host().at(port));
    }

    /** The names for a node's certificate, its host's first. */
    List<String> namesOf(Member member) {
        return Stream.concat(Stream.of(member.host()), aliases.stream())
                .map(HostName::name)
                .distinct()
                .toList();
    }

    @Override
    public String toString() {
        return members.toString();
    }

    private static Member member(String text) {
        String[] parts = text.split("@", -1);
        requireUsage(parts.length == 2, "Write each node as ID@HOST.");
        return new Member(Integer.parseInt(parts[0]), HostName.parse(parts[1]));
    }

    private static String field(Properties fields, String key) {
        requireUsage(fields.containsKey(key), "It has no '" + key + "'.");
        return fields.getProperty(key, "").strip();
    }

    private static <T> List<T> items(Properties fields, String key, Function<String, T> parser) {
        return Stream.of(field(fields, key).split(",", -1))
                .map(String::strip)
                .filter(item -> !item.isEmpty())
                .map(parser)
                .toList();
    }

    private static <T> String join(Collection<T> items, Function<T, Object> text) {
        return items.stream().map(text).map(Object::toString).collect(joining(","));
    }
}
