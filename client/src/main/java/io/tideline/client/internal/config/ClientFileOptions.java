package io.tideline.client.internal.config;

import io.tideline.client.Mechanism;
import io.tideline.client.internal.config.ClientFile.Entry;
import io.tideline.client.internal.network.ClientSettings;
import io.tideline.client.internal.network.PemSource;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What the lines of a client file mean. One that would have no effect on security is refused, and never passed over. */
public final class ClientFileOptions {
    private static final List<String> PROTOCOLS = List.of("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL");
    private static final Pattern JAAS = Pattern.compile("\\S+\\.(?:Scram|Plain)LoginModule\\s+required(.*);\\s*");
    private static final Pattern JAAS_OPTION = Pattern.compile(
            "\\s*(\\w+)\\s*=\\s*(?:\"((?:[^\"\\\\]|\\\\[\"'\\\\])*+)\"|'([^'\\\\]*)'|([^\\s\"']+))\\s*");

    private final ClientFile file;
    private final ClientSettingsBuilder builder;
    private final ClientFileProblems problems;

    public ClientFileOptions(ClientFile file, ClientSettingsBuilder builder, ClientFileProblems problems) {
        this.file = file;
        this.builder = builder;
        this.problems = problems;
    }

    public void apply() {
        ifSet("bootstrap.servers", entry -> use(entry, () -> builder.addresses(entry.value())));
        ifSet("client.id", entry -> use(entry, () -> builder.clientId(entry.value())));
        ifSet(ClientSettings.TRUSTED_NETWORK_KEY, entry -> builder.allowUnauthenticatedNetworkAccess(isTrue(entry)));
        ifSet("ssl.endpoint.identification.algorithm", entry -> requireChecks(entry, "https"));
        ifSet("enable.ssl.certificate.verification", entry -> requireChecks(entry, "true"));

        Optional<Entry> chosen = file.get("security.protocol");
        String protocol =
                chosen.map(entry -> entry.value().toUpperCase(Locale.ROOT)).orElse("PLAINTEXT");
        if (!PROTOCOLS.contains(protocol)) {
            problems.add(chosen.orElseThrow().refuse("it must be one of " + String.join(", ", PROTOCOLS)));
        }
        // While the protocol is in doubt, the other lines are checked as if it had a use for them.
        boolean inDoubt = !PROTOCOLS.contains(protocol) || file.hasRefused("security.protocol");
        applyTls(inDoubt || protocol.endsWith("SSL"));

        Optional<Entry> user = file.oneOf("sasl.username", "sasl.jaas.config");
        Optional<Entry> password = file.oneOf("sasl.password", "sasl.jaas.config");
        if (!inDoubt && !protocol.startsWith("SASL")) {
            refuseAll("SASL_SSL or SASL_PLAINTEXT", Stream.of(user, password));
        } else if (user.isPresent() && password.isPresent()) {
            Mechanism mechanism = mechanism();
            problems.check(() -> logIn(mechanism, user.get(), password.get()));
        } else if (!inDoubt) {
            mechanism();
            if (!file.hasRefused("sasl.username", "sasl.password", "sasl.jaas.config")) {
                problems.add(chosen.orElseThrow().refuse("it needs sasl.username and sasl.password"));
            }
        }
    }

    private void applyTls(boolean encrypted) {
        Optional<Entry> authorities =
                file.oneOf("ssl.ca.location", "ssl.ca.pem", "ssl.truststore.location", "ssl.truststore.certificates");
        Optional<Entry> certificate = file.oneOf("ssl.certificate.location", "ssl.keystore.location");
        Optional<Entry> key = file.oneOf("ssl.key.location", "ssl.keystore.location");
        if (!encrypted) {
            refuseAll("SSL or SASL_SSL", Stream.of(authorities, certificate, key));
            return;
        }
        builder.tls();
        if (!file.hasRefused("ssl.truststore.type")) {
            problems.check(() -> authorities.ifPresent(this::trust));
        }
        if (!file.hasRefused(
                "ssl.certificate.location",
                "ssl.key.location",
                "ssl.key.password",
                "ssl.keystore.location",
                "ssl.keystore.type")) {
            problems.check(() -> identify(certificate, key));
        }
    }

    private void trust(Entry entry) {
        requirePem(entry, "ssl.truststore.");
        use(
                entry,
                () -> builder.trust(
                        entry.key().endsWith(".location")
                                ? PemSource.read(file.pathIn(entry))
                                : new PemSource(entry.value(), "its value")));
    }

    private void identify(Optional<Entry> certificate, Optional<Entry> key) {
        if (certificate.isPresent() && key.isPresent()) {
            requirePem(key.get(), "ssl.keystore.");
            String password = file.get("ssl.key.password").map(Entry::value).orElse(null);
            builder.certificate(file.pathIn(certificate.get()), file.pathIn(key.get()), password);
        } else if (certificate.isPresent()) {
            throw certificate.get().refuse("it needs ssl.key.location");
        } else if (key.isPresent()) {
            throw key.get().refuse("it needs ssl.certificate.location");
        }
    }

    /** The default stands in for one that is refused, so that the login can still be checked. */
    private Mechanism mechanism() {
        Optional<Entry> chosen = file.get("sasl.mechanism");
        Optional<Mechanism> named = chosen.flatMap(entry -> Stream.of(Mechanism.values())
                .filter(known -> known.toString().equalsIgnoreCase(entry.value()))
                .findAny());
        if (chosen.isPresent() && named.isEmpty()) {
            problems.add(chosen.get().refuse("it must be SCRAM-SHA-256, SCRAM-SHA-512 or PLAIN"));
        }
        return named.orElse(Mechanism.SCRAM_SHA_512);
    }

    private void logIn(Mechanism mechanism, Entry user, Entry password) {
        Map<String, String> login = user.key().equals("sasl.jaas.config")
                ? jaasOptions(user)
                : Map.of("username", user.value(), "password", password.value());
        String name = login.getOrDefault("username", "");
        use(name.isEmpty() ? user : password, () -> builder.login(mechanism, name, login.getOrDefault("password", "")));
    }

    private static Map<String, String> jaasOptions(Entry entry) {
        Matcher module = JAAS.matcher(entry.value());
        String rest = module.matches() ? module.group(1) : "";
        Map<String, String> options = new HashMap<>();
        for (Matcher option = JAAS_OPTION.matcher(rest); option.lookingAt(); option = JAAS_OPTION.matcher(rest)) {
            String value = option.group(2) != null
                    ? option.group(2).replaceAll("\\\\(.)", "$1")
                    : option.group(option.group(3) != null ? 3 : 4);
            options.put(option.group(1), value);
            rest = rest.substring(option.end());
        }
        if (!rest.isEmpty() || options.size() != 2 || !options.keySet().containsAll(List.of("username", "password"))) {
            throw entry.refuse("it is not a ScramLoginModule or PlainLoginModule with just a username and a password,"
                    + " so use sasl.username and sasl.password");
        }
        return options;
    }

    private void requirePem(Entry entry, String store) {
        if (entry.key().startsWith(store)
                && file.get(store + "type")
                        .filter(type -> type.value().equalsIgnoreCase("PEM"))
                        .isEmpty()) {
            throw entry.refuse("it needs %stype=PEM; %s".formatted(store, ClientFileKeys.ONLY_PEM));
        }
    }

    private void ifSet(String key, Consumer<Entry> action) {
        problems.check(() -> file.get(key).ifPresent(action));
    }

    private static boolean isTrue(Entry entry) {
        if (!entry.value().matches("(?i)true|false")) {
            throw entry.refuse("it must be true or false");
        }
        return Boolean.parseBoolean(entry.value());
    }

    private static void requireChecks(Entry entry, String only) {
        if (!entry.value().equalsIgnoreCase(only)) {
            throw entry.refuse("a node's certificate and name are always checked, so remove the line");
        }
    }

    private void refuseAll(String protocols, Stream<Optional<Entry>> entries) {
        entries.flatMap(Optional::stream)
                .distinct()
                .forEach(entry ->
                        problems.add(entry.refuse("it has no effect unless security.protocol is " + protocols)));
    }

    private static void use(Entry entry, Runnable setter) {
        try {
            setter.run();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "%s in %s: %s".formatted(entry.key(), entry.origin(), e.getMessage()), e);
        }
    }
}
