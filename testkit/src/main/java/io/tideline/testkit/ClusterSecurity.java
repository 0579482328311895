package io.tideline.testkit;

import static java.util.Objects.requireNonNull;

import io.tideline.broker.config.Listener;
import io.tideline.certificates.CertificateAuthority;
import io.tideline.protocol.Endpoint;
import io.tideline.protocol.scram.Scram;
import io.tideline.protocol.scram.ScramCredential;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * The users, passwords and certificates that are generated for one cluster, and the settings that give them to its nodes
 * and clients. Immutable.
 *
 * <p>Each node gets a second listener, on which the kit logs in as a super user of its own. So its requests are the same
 * under every protocol, and nothing that a test does to ACLs or to its own users locks the kit out.
 */
final class ClusterSecurity {
    static final String ADMIN = "admin";
    static final String KIT_USER = "tideline-testkit";
    static final String KIT_LISTENER = "TESTKIT";

    /** These need no escapes in a JAAS line, a certificate's subject or a list of credentials. */
    private static final Pattern USER_NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._@-]{0,63}");

    private static final Set<String> RESERVED_NAMES = Set.of(KIT_USER, "ANONYMOUS");

    /** Settings that a test cannot change, since the clients' properties depend on them. */
    private static final Pattern OWN_SETTINGS =
            Pattern.compile("(listener\\.name\\.[^.]+\\.)?(ssl\\..*|sasl\\.enabled\\.mechanisms)"
                    + "|sasl\\.bootstrap\\.credentials|listener\\.security\\.protocol\\.map");

    private static final Duration CERTIFICATE_LIFETIME = Duration.ofDays(365);
    private static final int PASSWORD_BYTES = 16;

    private final SecurityProtocol protocol;
    private final Path folder;
    private final Set<String> users;
    private final Map<String, String> passwords = new HashMap<>();
    private final List<String> credentials = new ArrayList<>();

    /** Writes its files into {@code folder}, which must be closed to others and is the caller's to delete. */
    ClusterSecurity(SecurityProtocol protocol, Set<String> usersBesideAdmin, Path folder) throws IOException {
        this.protocol = protocol;
        this.folder = folder;
        this.users = new TreeSet<>(usersBesideAdmin);
        users.add(ADMIN);
        generatePassword(KIT_USER, Scram.SHA_256);
        if (protocol.hasSasl()) {
            users.forEach(user -> generatePassword(user, Scram.values()));
        }
        if (protocol.hasTls()) {
            issueCertificates();
        }
    }

    static String requireUserName(String name) {
        if (!USER_NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "Cannot name a user '%s': use up to 64 ASCII letters, digits and . _ @ -, with a letter or digit first."
                            .formatted(name));
        }
        if (RESERVED_NAMES.contains(name)) {
            throw new IllegalArgumentException(
                    "Cannot name a user '%s', which is reserved: choose another name.".formatted(name));
        }
        return name;
    }

    SecurityProtocol protocol() {
        return protocol;
    }

    String kitPassword() {
        return requireNonNull(passwords.get(KIT_USER));
    }

    String password(String user) {
        if (!protocol.hasSasl()) {
            throw new IllegalStateException(
                    "Under %s users have certificates and no passwords: choose SASL_SSL.".formatted(protocol));
        }
        return requireNonNull(passwords.get(requireUser(user)));
    }

    /** A node's settings: those that the test gave, and its listeners with all that they need. */
    Map<String, String> nodeSettings(Map<String, String> given, Endpoint bound, Endpoint advertised, Endpoint forKit) {
        for (String name : given.keySet()) {
            if (OWN_SETTINGS.matcher(name).matches()) {
                throw new IllegalArgumentException(
                        "Under %s the test kit sets '%s' itself: leave it out.".formatted(protocol, name));
            }
        }
        Map<String, String> all = new HashMap<>(given);
        all.put("listeners", "%s://%s,%s://%s".formatted(protocol, bound, KIT_LISTENER, forKit));
        all.put("advertised.listeners", "%s://%s,%s://%s".formatted(protocol, advertised, KIT_LISTENER, forKit));
        all.put("listener.security.protocol.map", KIT_LISTENER + ":" + SecurityProtocol.SASL_PLAINTEXT);
        all.put("listener.name.testkit.sasl.enabled.mechanisms", Listener.PLAIN);
        all.put("sasl.bootstrap.credentials", String.join(",", credentials));
        all.merge(
                "super.users",
                "User:" + KIT_USER + ";" + protocol.principalOf(ADMIN),
                (theirs, ours) -> theirs + ";" + ours);
        if (protocol.hasTls()) {
            all.put("ssl.certificate.location", nodeFile().toString());
            all.put("ssl.key.location", nodeFile().toString());
            all.put("ssl.ca.location", authorityFile().toString());
        }
        if (protocol == SecurityProtocol.SSL) {
            all.put("ssl.client.auth", "required");
        }
        return all;
    }

    /** In the spelling of Kafka's Java clients, which Tideline's client reads too. */
    Map<String, String> clientSettings(String user) {
        requireUser(user);
        Map<String, String> all = new HashMap<>();
        if (protocol.hasTls()) {
            all.put("ssl.truststore.type", "PEM");
            all.put("ssl.truststore.location", authorityFile().toString());
        }
        if (protocol.hasSasl()) {
            all.put("sasl.mechanism", Scram.SHA_512.mechanism());
            all.put(
                    "sasl.jaas.config",
                    "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
                            .formatted(user, password(user)));
        } else {
            all.put("ssl.keystore.type", "PEM");
            all.put("ssl.keystore.location", userFile(user).toString());
        }
        return all;
    }

    private String requireUser(String user) {
        if (!users.contains(user)) {
            throw new IllegalArgumentException(
                    "There is no user '%s': name it in 'users' when the cluster is started. The cluster has %s."
                            .formatted(user, users));
        }
        return user;
    }

    private void generatePassword(String user, Scram... mechanisms) {
        byte[] noise = new byte[PASSWORD_BYTES];
        new SecureRandom().nextBytes(noise);
        String password = HexFormat.of().formatHex(noise);
        passwords.put(user, password);
        for (Scram scram : mechanisms) {
            credentials.add(user + ":"
                    + ScramCredential.ofPassword(scram, password, Scram.MIN_ITERATIONS)
                            .toText());
        }
    }

    private void issueCertificates() throws IOException {
        CertificateAuthority authority = CertificateAuthority.generate();
        Files.writeString(authorityFile(), authority.certificate());
        write(nodeFile(), authority.forNode(List.of(PortAllocator.HOST, "localhost"), CERTIFICATE_LIFETIME));
        if (protocol == SecurityProtocol.SSL) {
            for (String user : users) {
                write(userFile(user), authority.forClient(user, CERTIFICATE_LIFETIME));
            }
        }
    }

    private static void write(Path file, CertificateAuthority.Issued issued) throws IOException {
        Files.writeString(file, issued.key() + issued.certificate());
    }

    private Path authorityFile() {
        return folder.resolve("ca.crt");
    }

    private Path nodeFile() {
        return folder.resolve("node.pem");
    }

    /** By number, since some file systems take names that differ in case for one. */
    private Path userFile(String user) {
        return folder.resolve("user-%s.pem".formatted(List.copyOf(users).indexOf(user) + 1));
    }
}
