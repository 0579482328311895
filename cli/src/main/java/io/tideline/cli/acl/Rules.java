package io.tideline.cli.acl;

import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import io.tideline.client.Acl;
import io.tideline.client.Acl.Kind;
import io.tideline.client.Acl.Operation;
import io.tideline.client.Acl.Resource;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that specify new ACLs, or filter existing ones. */
final class Rules {
    private static final List<Operation> OPERATIONS = Stream.of(Operation.values())
            .filter(operation -> operation != Operation.UNKNOWN)
            .toList();

    @Option(
            names = "--user",
            paramLabel = "NAME",
            description = "A user, a certificate's subject such as CN=ops, or '*' for everybody. May be repeated.")
    private List<String> users = new ArrayList<>();

    @Option(names = "--topic", paramLabel = "NAME", description = "A topic, or '*' for all. May be repeated.")
    private List<String> topics = new ArrayList<>();

    @Option(names = "--group", paramLabel = "NAME", description = "The same for a group.")
    private List<String> groups = new ArrayList<>();

    @Option(names = "--transactional-id", paramLabel = "ID", description = "The same for a transactional id.")
    private List<String> transactionalIds = new ArrayList<>();

    @Option(names = "--cluster", description = "The cluster as a whole.")
    private boolean cluster;

    @Option(names = "--prefix", description = "Each name stands for all that start with it.")
    private boolean prefix;

    @Option(names = "--producer", description = "Write and describe the topics and transactional ids.")
    private boolean producer;

    @Option(names = "--consumer", description = "Read and describe the topics and groups.")
    private boolean consumer;

    @Option(
            names = "--operation",
            paramLabel = "OP",
            split = ",",
            description =
                    "Any of read, write, create, delete, alter, describe, describe-configs, alter-configs and all.")
    private List<String> operations = new ArrayList<>();

    @Option(names = "--deny", description = "Forbid it, whatever other ACLs allow.")
    private boolean deny;

    @Option(names = "--host", paramLabel = "IP", description = "Only for clients at this address.")
    private @Nullable String host;

    static String wordFor(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    boolean namesOperations() {
        return producer || consumer || !operations.isEmpty();
    }

    boolean namesSomething() {
        return !users.isEmpty() || !resources().isEmpty();
    }

    boolean lacksGroup() {
        return consumer && !deny && groups.isEmpty();
    }

    /** Every combination of the users, the resources and their operations. */
    List<Acl> spelledOut() {
        CommandFailure.requireUsage(!users.isEmpty(), "Say whom it is for: --user NAME.");
        CommandFailure.requireUsage(
                !resources().isEmpty(), "Say what it covers: --topic, --group, --transactional-id or --cluster.");
        CommandFailure.requireUsage(namesOperations(), "Say what may be done: --producer, --consumer or --operation.");
        CommandFailure.requireUsage(
                host == null || host.matches("\\*|[0-9]{1,3}(\\.[0-9]{1,3}){3}|[0-9a-fA-F]*:[0-9a-fA-F:.]*"),
                "--host takes an IP address, since a node knows its clients by no name.");
        List<Acl> acls = new ArrayList<>();
        for (Resource resource : resources()) {
            Set<Operation> wanted = operationsOn(resource.kind());
            CommandFailure.requireUsage(
                    !wanted.isEmpty(),
                    "A %s needs no right on a %s: leave that out, or add --operation."
                            .formatted(producer ? "producer" : "consumer", wordFor(resource.kind())));
            CommandFailure.requireUsage(
                    !resource.name().contains("*") || (resource.name().equals("*") && !prefix),
                    "'%s' would match nothing else: '*' stands alone for all, and --prefix takes the start of names."
                            .formatted(resource.name()));
            for (String principal : principals()) {
                wanted.forEach(operation ->
                        acls.add(new Acl(!deny, principal, operation, resource, host == null ? "*" : host)));
            }
        }
        return acls.stream().distinct().toList();
    }

    /** An option that is left out matches anything. */
    boolean matches(Acl acl) {
        List<Resource> resources = resources();
        return (users.isEmpty() || principals().contains(acl.principal()))
                && (resources.isEmpty() ? !prefix || acl.resource().prefix() : resources.contains(acl.resource()))
                && (!namesOperations() || operationsOn(acl.resource().kind()).contains(acl.operation()))
                && (!deny || !acl.allows())
                && (host == null || host.equals(acl.host()));
    }

    /** Removing a deny ACL grants a right, so it needs an explicit {@code --deny}. */
    boolean matchesForRemoval(Acl acl) {
        return matches(acl) && acl.allows() != deny;
    }

    private List<String> principals() {
        return users.stream()
                .map(user -> user.startsWith("User:") ? user : "User:" + user)
                .toList();
    }

    private List<Resource> resources() {
        Stream<Resource> named = Stream.of(
                        topics.stream().map(Resource::topic),
                        groups.stream().map(Resource::group),
                        transactionalIds.stream().map(Resource::transactionalId))
                .flatMap(some -> some)
                .map(resource -> prefix ? resource.asPrefix() : resource);
        return Stream.concat(named, cluster ? Stream.of(Resource.CLUSTER) : Stream.empty())
                .toList();
    }

    private Set<Operation> operationsOn(Kind kind) {
        Set<Operation> wanted =
                operations.stream().map(Rules::operationNamed).collect(Collectors.toCollection(LinkedHashSet::new));
        boolean writes = producer && (kind == Kind.TOPIC || kind == Kind.TRANSACTIONAL_ID);
        boolean reads = consumer && (kind == Kind.TOPIC || kind == Kind.GROUP);
        if (writes) {
            wanted.add(Operation.WRITE);
        }
        if (reads) {
            wanted.add(Operation.READ);
        }
        // Allowing Read or Write implies Describe. Denying Describe too would stop a denied producer from consuming.
        if ((writes || reads) && !deny) {
            wanted.add(Operation.DESCRIBE);
        }
        return wanted;
    }

    /** Also accepts Kafka's spellings, DescribeConfigs and DESCRIBE_CONFIGS. */
    private static Operation operationNamed(String typed) {
        String letters = typed.replaceAll("[-_\\s]", "");
        return OPERATIONS.stream()
                .filter(operation -> operation.name().replace("_", "").equalsIgnoreCase(letters))
                .findAny()
                .orElseThrow(() -> new CommandFailure(
                        Exit.USAGE,
                        "There is no operation '%s'. There are %s."
                                .formatted(
                                        typed,
                                        OPERATIONS.stream().map(Rules::wordFor).collect(Collectors.joining(", ")))));
    }
}
