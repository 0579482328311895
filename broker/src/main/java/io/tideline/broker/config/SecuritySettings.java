package io.tideline.broker.config;

import static io.tideline.broker.config.Setting.Default.derived;
import static io.tideline.broker.config.Setting.Default.fixed;
import static io.tideline.broker.config.Setting.Default.unset;

import io.netty.handler.ssl.ClientAuth;
import io.tideline.protocol.scram.ScramCredential;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The part of {@link Settings} that is about encryption, logins and rights. */
final class SecuritySettings {
    private static final List<Setting<?>> ALL = new ArrayList<>();

    static final Setting<Map<String, ListenerSecurity>> PROTOCOLS = define(
            "listener.security.protocol.map",
            new SettingSyntax<>(SettingType.STRING, SecuritySyntax::protocols),
            unset("each listener is named after its protocol"),
            "NAME:PROTOCOL for each listener, where that is PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL.");

    static final Setting<Boolean> ALLOW_UNAUTHENTICATED = define(
            "allow.unauthenticated.network.access",
            SettingSyntax.BOOLEAN,
            fixed(false),
            "Whether a listener that lets anybody in may be on an address other than loopback.");

    static final Setting<Path> CERTIFICATE = define(
            "ssl.certificate.location",
            SettingSyntax.FILE,
            unset("none"),
            "The node's certificate in PEM, followed by any intermediates.");

    static final Setting<Path> KEY =
            define("ssl.key.location", SettingSyntax.FILE, unset("none"), "Its private key in PEM.");

    static final Setting<String> KEY_PASSWORD = define(
            "ssl.key.password", SettingSyntax.SECRET, unset("none"), "The password of that key, if it is encrypted.");

    static final Setting<Path> AUTHORITIES = define(
            "ssl.ca.location",
            SettingSyntax.FILE,
            unset("none"),
            "The authorities whose certificates are accepted, in PEM.");

    static final Setting<ClientAuth> CLIENT_AUTH = define(
            "ssl.client.auth",
            new SettingSyntax<>(SettingType.STRING, SecuritySyntax::clientAuth),
            fixed("none"),
            "Whether a client's certificate is `required`, `requested` or not asked for.");

    static final Setting<List<String>> MECHANISMS = define(
            "sasl.enabled.mechanisms",
            new SettingSyntax<>(SettingType.LIST, SecuritySyntax::mechanisms),
            unset("SCRAM-SHA-256 and SCRAM-SHA-512, and over TLS also PLAIN"),
            "How clients may log in.");

    static final Setting<Map<String, List<ScramCredential>>> BOOTSTRAP_CREDENTIALS = define(
            "sasl.bootstrap.credentials",
            new SettingSyntax<>(SettingType.PASSWORD, SecuritySyntax::credentials),
            unset("none"),
            "What `tideline user hash` prints, for the first users. It counts only while the cluster has no credential of that user.");

    static final Setting<Set<String>> SUPER_USERS = define(
            "super.users",
            new SettingSyntax<>(SettingType.STRING, SecuritySyntax::principals),
            unset("none"),
            "Those who may do anything, such as `User:admin;User:CN=ops`.");

    static final Setting<Boolean> OPEN_BY_DEFAULT = define(
            "allow.everyone.if.no.acl.found",
            SettingSyntax.BOOLEAN,
            fixed(false),
            "Whether everybody may use a resource that has no ACL.");

    static final Setting<Boolean> AUTHORIZER = define(
            "authorizer.class.name",
            new SettingSyntax<>(SettingType.STRING, SecuritySyntax::authorizer),
            unset("none"),
            "The name of Kafka's StandardAuthorizer turns ACLs on although no listener authenticates.");

    static final Setting<Boolean> HTTP_TLS = define(
            "http.ssl.enabled",
            SettingSyntax.BOOLEAN,
            unset("true if `http.listener` is not on loopback and clients log in"),
            "Whether `http.listener` speaks HTTPS, with the node's certificate.");

    static final Setting<ListenerSecurity> PEER_PROTOCOL = define(
            "peer.security.protocol",
            new SettingSyntax<>(SettingType.STRING, SecuritySyntax::peerProtocol),
            derived(
                    "`SSL` if `peer.ssl.certificate.location` is set, else `PLAINTEXT`",
                    values -> values.isSet(SecuritySettings.PEER_CERTIFICATE) ? "SSL" : "PLAINTEXT"),
            "SSL means mutual TLS on the peer link and on Ratis. All nodes need the same.");

    static final Setting<Path> PEER_CERTIFICATE = forPeers(CERTIFICATE);
    static final Setting<Path> PEER_KEY = forPeers(KEY);
    static final Setting<String> PEER_KEY_PASSWORD = forPeers(KEY_PASSWORD);
    static final Setting<Path> PEER_AUTHORITIES = forPeers(AUTHORITIES);

    private SecuritySettings() {}

    static List<Setting<?>> all() {
        return List.copyOf(ALL);
    }

    private static <T> Setting<T> forPeers(Setting<T> forClients) {
        return define(
                "peer." + forClients.name(),
                forClients.syntax(),
                unset("as `" + forClients.name() + "`"),
                "The same between nodes.");
    }

    private static <T> Setting<T> define(String name, SettingSyntax<T> syntax, Setting.Default fallback, String doc) {
        Setting<T> setting = new Setting<>(name, syntax, fallback, doc);
        ALL.add(setting);
        return setting;
    }
}
