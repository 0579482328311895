package io.tideline.broker.config;

import io.netty.handler.ssl.ClientAuth;
import io.tideline.metadata.access.Caller;
import io.tideline.protocol.scram.Scram;
import io.tideline.protocol.scram.ScramCredential;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the values of {@link SecuritySettings}. */
final class SecuritySyntax {
    static final String KAFKAS_AUTHORIZER = "org.apache.kafka.metadata.authorizer.StandardAuthorizer";

    private SecuritySyntax() {}

    static Map<String, ListenerSecurity> protocols(SettingAssignment given) {
        Map<String, ListenerSecurity> byListener = new HashMap<>();
        for (String item : given.items()) {
            String[] parts = item.toUpperCase(Locale.ROOT).split("\\s*:\\s*", -1);
            ListenerSecurity protocol = protocolNamed(parts[parts.length - 1]).orElse(null);
            if (parts.length != 2 || protocol == null || byListener.put(parts[0], protocol) != null) {
                throw given.refuse("write NAME:PROTOCOL once for each listener, with one of "
                        + Arrays.toString(ListenerSecurity.values()));
            }
        }
        return byListener;
    }

    static Optional<ListenerSecurity> protocolNamed(String name) {
        return Stream.of(ListenerSecurity.values())
                .filter(protocol -> protocol.name().equalsIgnoreCase(name))
                .findAny();
    }

    static ListenerSecurity peerProtocol(SettingAssignment given) {
        return protocolNamed(given.text())
                .filter(protocol -> !protocol.hasSasl())
                .orElseThrow(() -> given.refuse(
                        "nodes know each other by certificates, so use SSL, or PLAINTEXT for no protection"));
    }

    static ClientAuth clientAuth(SettingAssignment given) {
        return switch (given.text().toLowerCase(Locale.ROOT)) {
            case "none" -> ClientAuth.NONE;
            case "requested" -> ClientAuth.OPTIONAL;
            case "required" -> ClientAuth.REQUIRE;
            default -> throw given.refuse("write none, requested or required");
        };
    }

    static List<String> mechanisms(SettingAssignment given) {
        List<String> named = given.items().stream()
                .map(item -> item.toUpperCase(Locale.ROOT))
                .distinct()
                .toList();
        if (!named.stream()
                .allMatch(
                        name -> name.equals(Listener.PLAIN) || Scram.named(name).isPresent())) {
            throw given.refuse("choose among SCRAM-SHA-256, SCRAM-SHA-512 and PLAIN");
        }
        return named;
    }

    /** Separated by semicolons, since a certificate's subject has commas. */
    static Set<String> principals(SettingAssignment given) {
        Set<String> named = Stream.of(given.text().split(";", -1))
                .map(String::strip)
                .filter(name -> !name.isEmpty())
                .collect(Collectors.toUnmodifiableSet());
        if (!named.stream()
                .allMatch(name -> name.startsWith(Caller.USER_PREFIX) && name.indexOf(Caller.USER_PREFIX, 1) < 0)) {
            throw given.refuse("write each as User:NAME, with semicolons between them");
        }
        return named;
    }

    static Map<String, List<ScramCredential>> credentials(SettingAssignment given) {
        Map<String, List<ScramCredential>> byUser = new HashMap<>();
        for (String item : given.items()) {
            int colon = item.indexOf(':');
            if (Set.of("", "*", "ANONYMOUS").contains(item.substring(0, Math.max(0, colon)))) {
                throw given.refuse("a user needs a name of its own, so write what 'tideline user hash NAME' prints");
            }
            try {
                ScramCredential credential = ScramCredential.parse(item.substring(colon + 1));
                byUser.computeIfAbsent(item.substring(0, colon), user -> new ArrayList<>())
                        .add(credential);
            } catch (IllegalArgumentException malformed) {
                throw given.refuse("write what 'tideline user hash' prints, with commas between several");
            }
        }
        return byUser;
    }

    static boolean authorizer(SettingAssignment given) {
        if (!given.text().equals(KAFKAS_AUTHORIZER)) {
            throw given.refuse("Tideline has Kafka's standard ACLs and loads no plug-ins, so remove it");
        }
        return true;
    }
}
