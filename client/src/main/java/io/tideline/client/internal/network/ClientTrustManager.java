package io.tideline.client.internal.network;

import io.tideline.protocol.Endpoint;
import io.tideline.protocol.connection.UnderscoredHost;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** Has the JDK verify a node's certificate, and explains a rejection. Safe for any thread. */
final class ClientTrustManager extends X509ExtendedTrustManager {
    private static final Set<Integer> HOST_NAME_AND_IP_ADDRESS = Set.of(2, 7);

    private final X509ExtendedTrustManager delegate;
    private final boolean isJvms;

    /** Null stands for the JVM's authorities. */
    ClientTrustManager(@Nullable List<X509Certificate> authorities) throws GeneralSecurityException, IOException {
        KeyStore store = null;
        if (authorities != null) {
            store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (X509Certificate authority : authorities) {
                store.setCertificateEntry("authority-" + store.size(), authority);
            }
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init(store);
        delegate = (X509ExtendedTrustManager) factory.getTrustManagers()[0];
        isJvms = authorities == null;
    }

    static String subjectOf(X509Certificate certificate) {
        return certificate.getSubjectX500Principal().getName();
    }

    static String issuerOf(X509Certificate certificate) {
        return certificate.getIssuerX500Principal().getName();
    }

    static Instant expiryOf(X509Certificate certificate) {
        return certificate.getNotAfter().toInstant();
    }

    /** The hosts that it is for. */
    static String namesOf(X509Certificate certificate) {
        Collection<List<?>> entries;
        try {
            entries = certificate.getSubjectAlternativeNames();
        } catch (CertificateParsingException e) {
            entries = null;
        }
        List<String> names = entries == null
                ? List.of()
                : entries.stream()
                        .filter(entry -> HOST_NAME_AND_IP_ADDRESS.contains(entry.get(0)))
                        .map(entry -> String.valueOf(entry.get(1)))
                        .toList();
        return names.isEmpty() ? subjectOf(certificate) : String.join(", ", names);
    }

    /** The cause of what it throws is an {@link RejectedConnectionException}. */
    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        try {
            delegate.checkServerTrusted(chain, authType, engine);
            UnderscoredHost.requireNamedBy(chain[0], engine);
        } catch (CertificateException e) {
            throw new CertificateException(
                    explain(chain, authType, new Endpoint(engine.getPeerHost(), engine.getPeerPort()), e));
        }
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return delegate.getAcceptedIssuers();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) {
        throw new UnsupportedOperationException();
    }

    private RejectedConnectionException explain(
            X509Certificate[] chain, String authType, Endpoint address, CertificateException verdict) {
        Instant now = Instant.now();
        for (X509Certificate link : chain) {
            Instant start = link.getNotBefore().toInstant();
            if (now.isBefore(start) || now.isAfter(expiryOf(link))) {
                return new RejectedConnectionException(
                        address,
                        "the certificate of %s %s"
                                .formatted(
                                        subjectOf(link),
                                        now.isBefore(start)
                                                ? "is not valid before " + start
                                                : "expired at " + expiryOf(link)),
                        "Renew it, or set this machine's clock right.");
            }
        }
        try {
            // Without an engine, the host's name is left out of it.
            delegate.checkServerTrusted(chain, authType);
        } catch (CertificateException untrusted) {
            return String.valueOf(untrusted.getMessage()).startsWith("PKIX path")
                    ? untrusted(address, chain[chain.length - 1])
                    : unfit(address, untrusted);
        }
        return String.valueOf(verdict.getMessage()).contains(address.host())
                        || String.valueOf(verdict.getMessage()).contains("subject alternative")
                ? new RejectedConnectionException(
                        address,
                        "its certificate is for %s, and not for %s".formatted(namesOf(chain[0]), address.host()),
                        "Use one of those names, or give the node a certificate with this one as a subject alternative name.")
                : unfit(address, verdict);
    }

    private RejectedConnectionException untrusted(Endpoint address, X509Certificate topmost) {
        return new RejectedConnectionException(
                address,
                "its certificate is not trusted, as it comes from %s, which is not among %s authorities"
                        .formatted(issuerOf(topmost), isJvms ? "the JVM's" : "this client's"),
                "Give the client the certificate of this cluster's authority (ssl.ca.location).");
    }

    private static RejectedConnectionException unfit(Endpoint address, CertificateException verdict) {
        return new RejectedConnectionException(
                address,
                "its certificate is rejected (%s)".formatted(verdict.getMessage()),
                "Give the node a certificate that is fit for a TLS server.");
    }
}
