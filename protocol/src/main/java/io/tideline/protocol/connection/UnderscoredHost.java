package io.tideline.protocol.connection;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;

/**
 * Verifies a certificate against a host name such as {@code kafka_1}. The JDK refuses every name with an underscore,
 * whatever the certificate says, so for those names only its host name verification is replaced. It still validates the
 * chain.
 */
public final class UnderscoredHost {
    private static final Integer DNS_NAME = 2;

    private UnderscoredHost() {}

    public static boolean isDialledBy(SSLEngine engine) {
        return engine.getPeerHost() != null && engine.getPeerHost().contains("_");
    }

    /** Only for an engine whose trust manager calls {@link #requireNamedBy}. */
    public static void turnOffJdksCheck(SSLEngine engine) {
        if (isDialledBy(engine)) {
            SSLParameters parameters = engine.getSSLParameters();
            // The JDK takes null to mean that nothing changes.
            parameters.setEndpointIdentificationAlgorithm("");
            engine.setSSLParameters(parameters);
        }
    }

    /** Only a subject alternative name counts. Does nothing for a host that the JDK checks. */
    public static void requireNamedBy(X509Certificate certificate, SSLEngine engine) throws CertificateException {
        if (!isDialledBy(engine)) {
            return;
        }
        String host = engine.getPeerHost().replaceFirst("\\.$", "");
        Collection<List<?>> names = certificate.getSubjectAlternativeNames();
        if (names == null
                || names.stream()
                        .noneMatch(name -> DNS_NAME.equals(name.get(0)) && covers(String.valueOf(name.get(1)), host))) {
            throw new CertificateException("the certificate has no subject alternative name for " + host);
        }
    }

    /** A wildcard matches the whole first label, and needs two more labels after it. */
    private static boolean covers(String name, String host) {
        return name.equalsIgnoreCase(host) || name.equalsIgnoreCase(host.replaceFirst("^[^.]+(?=\\.[^.]+\\.)", "*"));
    }
}
