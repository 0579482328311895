package io.tideline.broker.config;

import io.tideline.protocol.Endpoint;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Translates Kafka's keys for a node's id, data folder, roles, quorum and keystores into Tideline's settings. */
final class KafkaLayout {
    private final Map<String, SettingAssignment> given;

    private KafkaLayout(Map<String, SettingAssignment> given) {
        this.given = new LinkedHashMap<>(given);
    }

    /** The result still has the keys that {@link #check} looks at. */
    static Map<String, SettingAssignment> translate(Map<String, SettingAssignment> given, ConfigProblems problems) {
        KafkaLayout layout = new KafkaLayout(given);
        problems.check(() ->
                layout.take("broker.id").ifPresent(id -> layout.set(id.as(Settings.NODE_ID.name(), id.text()))));
        problems.check(() -> layout.take("log.dir")
                .ifPresent(folder -> layout.set(folder.as(Settings.LOG_DIRS.name(), folder.text()))));
        given.values().forEach(one -> problems.check(() -> layout.translateStore(one)));
        problems.check(() -> layout.take("controller.listener.names").ifPresent(layout::translateControllerListener));
        return layout.given;
    }

    /** Refuses roles, quorum addresses and replication security that the node would not actually have. */
    static void check(Map<String, SettingAssignment> given, SettingValues values, ConfigProblems problems) {
        problems.check(() -> Optional.ofNullable(given.get("process.roles"))
                .ifPresent(roles -> checkRoles(roles.requireFlawless(), values)));
        problems.check(() -> checkSeeds(given, values));
        problems.check(() -> checkReplication(given, values));
    }

    private static void checkSeeds(Map<String, SettingAssignment> given, SettingValues values) {
        SettingAssignment seeds = given.get("controller.quorum.bootstrap.servers");
        if (seeds != null
                && !values.isSet(Settings.VOTERS)
                && !seeds.items().stream()
                        .allMatch(seed -> isThisNode(AddressSyntax.address(seeds.as(seeds.key(), seed)), values))) {
            throw seeds.refuse("it names no ids, so list these nodes in 'controller.quorum.voters' as ID@HOST:PORT");
        }
    }

    private static void checkReplication(Map<String, SettingAssignment> given, SettingValues values) {
        for (String key : List.of("inter.broker.listener.name", "security.inter.broker.protocol")) {
            SettingAssignment between = given.get(key);
            if (between != null
                    && values.get(SecuritySettings.PEER_PROTOCOL) == ListenerSecurity.PLAINTEXT
                    && Listeners.protocolOf(between.text().toUpperCase(Locale.ROOT), values)
                                    .orElse(null)
                            != ListenerSecurity.PLAINTEXT) {
                throw between.refuse(
                        "nodes replicate over the peer link, which would be in the clear, so make the controller listener's protocol SSL, or with none set 'peer.security.protocol=SSL'");
            }
        }
    }

    /** The value of a translated key that corresponds to this node's settings. */
    static Optional<String> valueOf(String key, SettingValues values) {
        return Optional.ofNullable(
                switch (key) {
                    case "broker.id" -> values.get(Settings.NODE_ID).toString();
                    case "log.dir" -> values.get(Settings.LOG_DIRS).toString();
                    case "process.roles" ->
                        values.get(Settings.VOTERS).containsKey(values.get(Settings.NODE_ID))
                                ? "broker,controller"
                                : "broker";
                    case "security.inter.broker.protocol" ->
                        values.get(SecuritySettings.PEER_PROTOCOL).name();
                    case "ssl.keystore.type", "ssl.truststore.type" -> "PEM";
                    default -> null;
                });
    }

    private static boolean isThisNode(Endpoint seed, SettingValues values) {
        return AddressSyntax.same(seed, values.get(Settings.ADVERTISED_PEER_LISTENER))
                || (AddressSyntax.isLoopback(seed)
                        && seed.port() == values.get(Settings.PEER_LISTENER).port());
    }

    private static void checkRoles(SettingAssignment roles, SettingValues values) {
        Set<String> named = Set.copyOf(roles.items());
        if (!named.contains("broker") || !Set.of("broker", "controller").containsAll(named)) {
            throw roles.refuse(
                    "every node stores partitions, so write 'broker,controller' for a voter and 'broker' for any other");
        }
        boolean listed = values.get(Settings.VOTERS).containsKey(values.get(Settings.NODE_ID));
        if (listed != named.contains("controller")) {
            throw roles.refuse("'controller.quorum.voters' %s this node, so change one of the two"
                    .formatted(listed ? "is missing or lists" : "does not list"));
        }
    }

    private void translateStore(SettingAssignment store) {
        if (!store.key().endsWith("ssl.keystore.location") && !store.key().endsWith("ssl.truststore.location")) {
            return;
        }
        String prefix = store.key().substring(0, store.key().lastIndexOf("ssl."));
        String typeKey = store.key().substring(prefix.length()).replace(".location", ".type");
        SettingAssignment type = given.getOrDefault(prefix + typeKey, given.get(typeKey));
        SettingAssignment checked = type != null && type.text().equalsIgnoreCase("PEM")
                ? store
                : store.flawed(
                        store.refuse("only PEM files are read, so convert it with 'openssl pkcs12' and set '%s=PEM'"
                                .formatted(typeKey)));
        (typeKey.contains("keystore")
                        ? Stream.of(SecuritySettings.CERTIFICATE, SecuritySettings.KEY)
                        : Stream.of(SecuritySettings.AUTHORITIES))
                .forEach(setting -> set(checked.as(prefix + setting.name(), store.text())));
        checked.requireFlawless();
    }

    /** The voter list has the addresses of this listener, which makes it the peer link. */
    private void translateControllerListener(SettingAssignment names) {
        if (names.items().size() > 1) {
            throw names.refuse("a node has one peer listener, so name only one");
        }
        String name = names.text().toUpperCase(Locale.ROOT);
        move(name, Settings.LISTENERS, Settings.PEER_LISTENER);
        move(name, Settings.ADVERTISED_LISTENERS, Settings.ADVERTISED_PEER_LISTENER);
        SettingAssignment map = given.get(SecuritySettings.PROTOCOLS.name());
        Optional.ofNullable(map)
                .map(SecuritySyntax::protocols)
                .map(protocols -> protocols.get(name))
                .or(() -> SecuritySyntax.protocolNamed(name))
                .ifPresent(protocol -> set(Objects.requireNonNullElse(map, names)
                        .as(SecuritySettings.PEER_PROTOCOL.name(), protocol.name())));
        for (SettingAssignment scoped : List.copyOf(given.values())) {
            KafkaKeys.Scoped.of(scoped.key())
                    .filter(scope -> scope.listener().equals(name))
                    .ifPresent(scope -> {
                        given.remove(scoped.key());
                        if (Settings.defines("peer." + scope.key())) {
                            set(scoped.as("peer." + scope.key(), scoped.text()));
                        }
                    });
        }
    }

    private void move(String name, Setting<?> from, Setting<?> to) {
        take(from.name()).ifPresent(all -> {
            Map<Boolean, List<String>> isPeers = all.items().stream()
                    .collect(Collectors.partitioningBy(
                            item -> item.toUpperCase(Locale.ROOT).startsWith(name + "://")));
            Objects.requireNonNull(isPeers.get(true))
                    .forEach(item -> set(all.as(to.name(), item.substring(item.indexOf("//") + 2))));
            List<String> rest = Objects.requireNonNull(isPeers.get(false));
            if (!rest.isEmpty()) {
                set(all.as(from.name(), String.join(",", rest)));
            } else if (from.equals(Settings.LISTENERS)) {
                throw all.refuse("every node stores partitions and serves clients, so add a listener for them");
            }
        });
    }

    private Optional<SettingAssignment> take(String key) {
        return Optional.ofNullable(given.remove(key));
    }

    private void set(SettingAssignment assignment) {
        SettingValues.add(assignment, given);
    }
}
