package io.tideline.broker.tls;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.SslContext;
import io.tideline.certificates.CertificateAndKey;
import io.tideline.certificates.NodeCertificate;
import io.tideline.certificates.PemFile;
import io.tideline.certificates.TlsFiles;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * The keys, trust manager and SSL contexts that are built from one reading of the files.
 *
 * @param reliedOn the chain and its authority; handshakes fail once any of them has expired
 * @param dialer null unless this is for use between nodes
 */
record TlsMaterial(
        CertificateAndKey identity,
        X509ExtendedTrustManager trust,
        List<X509Certificate> reliedOn,
        Map<ClientAuth, SslContext> servers,
        @Nullable SslContext dialer) {

    /** The files at one moment. */
    record Reading(
            PemFile certificate, PemFile key, @Nullable PemFile authorities) {
        static Reading of(TlsFiles files) {
            return new Reading(
                    PemFile.read(files.certificate()),
                    PemFile.read(files.key()),
                    files.authorities() == null ? null : PemFile.read(files.authorities()));
        }
    }

    static TlsMaterial of(Reading files, @Nullable String password, boolean betweenNodes, Instant now) {
        CertificateAndKey identity = CertificateAndKey.of(files.certificate(), files.key(), password, now);
        // Netty would load the JDK's public authorities if it were given none, though it never asks them.
        List<X509Certificate> authorities = files.authorities() == null
                ? identity.chain()
                : files.authorities().certificates();
        try {
            X509ExtendedTrustManager trust = SslContexts.trusting(authorities);
            Map<ClientAuth, SslContext> servers = new EnumMap<>(ClientAuth.class);
            SslContext dialer = null;
            if (betweenNodes) {
                trust = new NodeTrust(trust);
                requireNodeCertificate(files, identity, trust);
                servers.put(ClientAuth.REQUIRE, SslContexts.server(identity, trust, ClientAuth.REQUIRE));
                dialer = SslContexts.dialer(identity, trust);
            } else {
                for (ClientAuth clientAuth : ClientAuth.values()) {
                    if (clientAuth == ClientAuth.NONE || files.authorities() != null) {
                        servers.put(clientAuth, SslContexts.server(identity, trust, clientAuth));
                    }
                }
            }
            return new TlsMaterial(identity, trust, reliedOn(identity, authorities), servers, dialer);
        } catch (GeneralSecurityException | IOException cause) {
            throw files.certificate()
                    .refuse("TLS cannot be set up with it (%s), so replace it".formatted(TlsEndpoint.why(cause)));
        }
    }

    /** Applies the check that other nodes will make, so that a bad certificate is reported at once. */
    private static void requireNodeCertificate(
            Reading files, CertificateAndKey identity, X509ExtendedTrustManager trust) {
        try {
            trust.checkClientTrusted(identity.chainArray(), "UNKNOWN");
            trust.checkServerTrusted(identity.chainArray(), "UNKNOWN");
        } catch (CertificateException refused) {
            throw files.certificate()
                    .refuse(
                            "other nodes would refuse it (%s), so use one from an authority in %s, with 'OU=%s', for both server and client authentication"
                                    .formatted(TlsEndpoint.why(refused), files.authorities(), NodeCertificate.UNIT));
        }
    }

    private static List<X509Certificate> reliedOn(CertificateAndKey identity, List<X509Certificate> authorities) {
        List<X509Certificate> certificates = new ArrayList<>(identity.chain());
        X509Certificate last = certificates.get(certificates.size() - 1);
        authorities.stream()
                .filter(authority -> authority.getSubjectX500Principal().equals(last.getIssuerX500Principal()))
                .max(Comparator.comparing(X509Certificate::getNotAfter))
                .ifPresent(certificates::add);
        return List.copyOf(certificates);
    }
}
