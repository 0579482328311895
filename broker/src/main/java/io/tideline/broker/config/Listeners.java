package io.tideline.broker.config;

import io.netty.handler.ssl.ClientAuth;
import io.tideline.certificates.TlsFiles;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.scram.Scram;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds the security configuration of each of a node's ports from several settings, and refuses unsafe combinations.
 */
final class Listeners {
    private static final List<String> SCRAM =
            Stream.of(Scram.values()).map(Scram::mechanism).toList();

    private Listeners() {}

    static List<Listener> forClients(SettingValues values, ConfigProblems problems) {
        Set<String> names = values.get(Settings.LISTENERS).keySet();
        values.requireListenersAmong(names, problems);
        if (!names.containsAll(values.get(Settings.ADVERTISED_LISTENERS).keySet())) {
            problems.add(values.refuse(
                    Settings.ADVERTISED_LISTENERS,
                    "it names one that 'listeners' does not, so use the same names in both"));
        }
        return names.stream()
                .flatMap(name -> problems.attempt(() -> named(name, values.forListener(name, problems))).stream())
                .toList();
    }

    static Optional<ListenerSecurity> protocolOf(String listener, SettingValues values) {
        return values.find(SecuritySettings.PROTOCOLS)
                .map(protocols -> protocols.get(listener))
                .or(() -> SecuritySyntax.protocolNamed(listener));
    }

    static Optional<TlsFiles> forPeers(SettingValues values) {
        if (values.get(SecuritySettings.PEER_PROTOCOL) == ListenerSecurity.PLAINTEXT) {
            Stream.of(SecuritySettings.PEER_CERTIFICATE, SecuritySettings.PEER_KEY, SecuritySettings.PEER_AUTHORITIES)
                    .filter(values::isSet)
                    .findAny()
                    .ifPresent(idle -> {
                        throw values.refuse(
                                idle, "the peer link has no TLS, so set 'peer.security.protocol=SSL' or remove it");
                    });
            for (Setting<Endpoint> link : List.of(Settings.PEER_LISTENER, Settings.RAFT_LISTENER)) {
                requireAllowed(
                        values,
                        link,
                        ListenerBinding.of(link, values),
                        "anybody who reaches it could pass for a node, so set 'peer.security.protocol=SSL'");
            }
            return Optional.empty();
        }
        BiFunction<Setting<Path>, Setting<Path>, Path> file = (own, shared) -> values.find(own)
                .or(() -> values.find(shared))
                .orElseThrow(() -> values.refuse(
                        SecuritySettings.PEER_PROTOCOL, "mutual TLS needs '" + shared.name() + "', so set it"));
        return Optional.of(new TlsFiles(
                file.apply(SecuritySettings.PEER_CERTIFICATE, SecuritySettings.CERTIFICATE),
                file.apply(SecuritySettings.PEER_KEY, SecuritySettings.KEY),
                values.find(SecuritySettings.PEER_KEY_PASSWORD)
                        .or(() -> values.find(SecuritySettings.KEY_PASSWORD))
                        .orElse(null),
                file.apply(SecuritySettings.PEER_AUTHORITIES, SecuritySettings.AUTHORITIES)));
    }

    static HttpConfig forHttp(SettingValues values, List<Listener> listeners) {
        Endpoint bound = ListenerBinding.of(Settings.HTTP_LISTENER, values);
        boolean needsLogin = listeners.stream().anyMatch(Listener::tellsClientsApart);
        boolean hasTls = values.find(SecuritySettings.HTTP_TLS).orElse(needsLogin && !AddressSyntax.isLoopback(bound));
        if (!needsLogin) {
            requireAllowed(
                    values,
                    Settings.HTTP_LISTENER,
                    bound,
                    "anybody who reaches it could read and write every topic, so keep it on loopback or have clients log in");
        } else if (!hasTls) {
            requireAllowed(
                    values,
                    Settings.HTTP_LISTENER,
                    bound,
                    "passwords would cross the network in the clear, so remove 'http.ssl.enabled=false'");
        }
        Function<Setting<Path>, Path> file = setting -> values.find(setting)
                .orElseThrow(() ->
                        values.refuse(Settings.HTTP_LISTENER, "HTTPS needs '%s', so set it".formatted(setting.name())));
        TlsFiles tls = hasTls
                ? new TlsFiles(
                        file.apply(SecuritySettings.CERTIFICATE),
                        file.apply(SecuritySettings.KEY),
                        values.find(SecuritySettings.KEY_PASSWORD).orElse(null),
                        null)
                : null;
        Set<String> hosts = new HashSet<>(values.find(Settings.HTTP_HOSTS).orElse(List.of()));
        hosts.addAll(List.of(
                "localhost",
                AddressSyntax.LOOPBACK,
                "::1",
                values.get(Settings.ADVERTISED_PEER_LISTENER).host()));
        listeners.forEach(listener -> hosts.add(listener.advertised().host()));
        if (!AddressSyntax.isWildcard(bound)) {
            hosts.add(bound.host());
        }
        return new HttpConfig(
                bound,
                tls,
                needsLogin,
                hosts.stream().map(host -> host.toLowerCase(Locale.ROOT)).collect(Collectors.toUnmodifiableSet()));
    }

    private static Listener named(String name, SettingValues values) {
        ListenerSecurity protocol = protocolOf(name, values)
                .orElseThrow(() -> values.refuse(
                        Settings.LISTENERS,
                        "%s is not a protocol, so use one of %s, or give it one in 'listener.security.protocol.map'"
                                .formatted(name, Arrays.toString(ListenerSecurity.values()))));
        if (!protocol.hasTls() && values.isSetForListener(SecuritySettings.CLIENT_AUTH)) {
            throw values.refuse(SecuritySettings.CLIENT_AUTH, name + " has no TLS, so give it that or remove this");
        }
        // As in Kafka, a node-wide ssl.client.auth applies only to the listeners without SASL.
        boolean asksForCertificate = protocol == ListenerSecurity.SSL
                || (protocol.hasTls() && values.isSetForListener(SecuritySettings.CLIENT_AUTH));
        ClientAuth clientAuth = asksForCertificate ? values.get(SecuritySettings.CLIENT_AUTH) : ClientAuth.NONE;
        Function<Setting<Path>, Path> file = setting -> values.find(setting)
                .orElseThrow(() -> values.refuse(
                        Settings.LISTENERS, "TLS on %s needs '%s', so set it".formatted(name, setting.name())));
        TlsFiles tls = protocol.hasTls()
                ? new TlsFiles(
                        file.apply(SecuritySettings.CERTIFICATE),
                        file.apply(SecuritySettings.KEY),
                        values.find(SecuritySettings.KEY_PASSWORD).orElse(null),
                        clientAuth == ClientAuth.NONE ? null : file.apply(SecuritySettings.AUTHORITIES))
                : null;
        Listener listener = new Listener(
                name,
                ListenerBinding.ofClients(name, values),
                ListenerBinding.advertised(name, values),
                tls,
                clientAuth,
                mechanisms(name, protocol, values));
        if (!listener.authenticates()) {
            requireAllowed(
                    values,
                    Settings.LISTENERS,
                    listener.bound(),
                    "anybody who reaches %s is let in, so use SASL_SSL or 'ssl.client.auth=required'".formatted(name));
        }
        return listener;
    }

    private static List<String> mechanisms(String name, ListenerSecurity protocol, SettingValues values) {
        if (!protocol.hasSasl()) {
            return List.of();
        }
        List<String> mechanisms = values.find(SecuritySettings.MECHANISMS)
                .orElseGet(() -> protocol.hasTls()
                        ? Stream.concat(SCRAM.stream(), Stream.of(Listener.PLAIN))
                                .toList()
                        : SCRAM);
        if (!protocol.hasTls() && mechanisms.contains(Listener.PLAIN)) {
            requireAllowed(
                    values,
                    SecuritySettings.MECHANISMS,
                    ListenerBinding.ofClients(name, values),
                    "PLAIN would send passwords in the clear on %s, so use SASL_SSL or only SCRAM there"
                            .formatted(name));
        }
        return mechanisms;
    }

    private static void requireAllowed(SettingValues values, Setting<?> setting, Endpoint bound, String danger) {
        if (!AddressSyntax.isLoopback(bound) && !values.get(SecuritySettings.ALLOW_UNAUTHENTICATED)) {
            throw values.refuse(
                    setting,
                    "%s, or on a network that you trust set '%s=true'"
                            .formatted(danger, SecuritySettings.ALLOW_UNAUTHENTICATED.name()));
        }
    }
}
