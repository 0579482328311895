package io.tideline.cli.deployment;

import static java.util.stream.Collectors.joining;

import io.tideline.protocol.scram.Scram;
import io.tideline.protocol.scram.ScramCredential;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The first user's password, and the files that let a client log in with it. */
final class AdminLogin {
    static final String USER = "admin";

    private static final int PASSWORD_BYTES = 20;

    /** Characters that parsers of a client's file disagree on. */
    private static final Pattern UNWRITABLE_PATH = Pattern.compile("[\\p{Cntrl}\\\\#;!]");

    private final String password;

    private AdminLogin(String password) {
        this.password = password;
    }

    static AdminLogin generate() {
        byte[] random = new byte[PASSWORD_BYTES];
        new SecureRandom().nextBytes(random);
        return new AdminLogin(HexFormat.of().formatHex(random));
    }

    /** For {@code sasl.bootstrap.credentials}. More iterations would add nothing to a password that cannot be guessed. */
    String credentials() {
        return Stream.of(Scram.values())
                .map(scram -> USER + ":"
                        + ScramCredential.ofPassword(scram, password, Scram.MIN_ITERATIONS)
                                .toText())
                .collect(joining(","));
    }

    /** The path is absolute if it can be, because kcat would look for a relative one in the working directory. */
    String clientFile(String bootstrapServers, Path folder) {
        String authority =
                folder.resolve(DeploymentLayout.AUTHORITY_CERTIFICATE).toString();
        return """
                # For 'tideline --config FILE' and 'kcat -F FILE'. Whoever has this file may do anything in the cluster.
                bootstrap.servers=%s
                security.protocol=SASL_SSL
                # Change this if the file that it names moves.
                ssl.ca.location=%s
                sasl.mechanism=%s
                sasl.username=%s
                sasl.password=%s
                """.formatted(
                        bootstrapServers,
                        UNWRITABLE_PATH.matcher(authority).find() ? DeploymentLayout.AUTHORITY_CERTIFICATE : authority,
                        Scram.SHA_512.mechanism(),
                        USER,
                        password);
    }

    String kafkaClientFile(String bootstrapServers, String authority) {
        return """
                # For Kafka's Java client, and for its tools as --command-config. Whoever has it may do anything in the cluster.
                bootstrap.servers=%s
                security.protocol=SASL_SSL
                sasl.mechanism=%s
                sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required username="%s" password="%s";
                ssl.truststore.type=PEM
                ssl.truststore.certificates=%s
                """.formatted(
                        bootstrapServers,
                        Scram.SHA_512.mechanism(),
                        USER,
                        password,
                        authority.lines().collect(joining("\\n\\\n  ")));
    }
}
