package io.tideline.cli.deployment;

import static io.tideline.cli.shell.CommandFailure.requireUsage;

import io.tideline.certificates.CertificateAuthority;
import java.util.Map;
import java.util.regex.Pattern;

/** The files in the folder of a client that authenticates with a certificate. */
final class ClientFiles {
    static final String SETTINGS = "client.properties";

    private static final String CERTIFICATE = "client.crt";
    private static final String KEY = "client.key";

    /** Nothing that has a meaning in a subject, a path or a list of principals. */
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._@-]{0,63}");

    private ClientFiles() {}

    static void requireName(String name) {
        requireUsage(
                NAME.matcher(name).matches(),
                "'%s' cannot name a client: use up to 64 letters, digits, '.', '_', '@' and '-', and begin with a letter or digit."
                        .formatted(name));
    }

    static Map<String, String> of(DeploymentSpec spec, CertificateAuthority.Issued identity) {
        String settings = """
                # For 'tideline --config FILE' from anywhere, and for 'kcat -F FILE' from within this folder.
                bootstrap.servers=%s
                security.protocol=SSL
                ssl.ca.location=%s
                ssl.certificate.location=%s
                ssl.key.location=%s
                """.formatted(
                        spec.bootstrapServers(spec.ports().mutualTls()),
                        DeploymentLayout.AUTHORITY_CERTIFICATE,
                        CERTIFICATE,
                        KEY);
        return Map.of(
                SETTINGS,
                settings,
                CERTIFICATE,
                identity.certificate(),
                KEY,
                identity.key(),
                DeploymentLayout.AUTHORITY_CERTIFICATE,
                identity.authority());
    }
}
