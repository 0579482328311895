package io.tideline.broker.tls;

import io.netty.handler.ssl.ClientAuth;
import io.netty.handler.ssl.OpenSsl;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.handler.ssl.SupportedCipherSuiteFilter;
import io.tideline.certificates.CertificateAndKey;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECKey;
import java.security.interfaces.RSAKey;
import java.util.List;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;

/** Makes Netty's contexts. Each has sessions and ticket keys of its own, so none is resumed across a reload. */
final class SslContexts {
    private static final List<String> PROTOCOLS = List.of("TLSv1.3", "TLSv1.2");

    /** Those with forward secrecy and authenticated encryption, the fastest first. */
    private static final List<String> CIPHERS = List.of(
            "TLS_AES_128_GCM_SHA256",
            "TLS_AES_256_GCM_SHA384",
            "TLS_CHACHA20_POLY1305_SHA256",
            "TLS_ECDHE_ECDSA_WITH_AES_128_GCM_SHA256",
            "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
            "TLS_ECDHE_ECDSA_WITH_AES_256_GCM_SHA384",
            "TLS_ECDHE_RSA_WITH_AES_256_GCM_SHA384",
            "TLS_ECDHE_ECDSA_WITH_CHACHA20_POLY1305_SHA256",
            "TLS_ECDHE_RSA_WITH_CHACHA20_POLY1305_SHA256");

    private static final int MAX_SESSIONS = 1024;

    private SslContexts() {}

    static SslContext server(CertificateAndKey identity, X509ExtendedTrustManager trust, ClientAuth clientAuth)
            throws SSLException {
        return build(
                SslContextBuilder.forServer(identity.key(), identity.chain()).clientAuth(clientAuth), identity, trust);
    }

    static SslContext dialer(CertificateAndKey identity, X509ExtendedTrustManager trust) throws SSLException {
        return build(
                SslContextBuilder.forClient()
                        .keyManager(identity.key(), identity.chain())
                        .endpointIdentificationAlgorithm("HTTPS"),
                identity,
                trust);
    }

    static X509ExtendedTrustManager trusting(List<X509Certificate> authorities)
            throws GeneralSecurityException, IOException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        for (X509Certificate authority : authorities) {
            store.setCertificateEntry("authority-" + store.size(), authority);
        }
        TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
        factory.init(store);
        return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
    }

    /**
     * BoringSSL encrypts straight between the direct buffers that records are in, and needs no warming up. It is set up
     * for the usual keys only, and the JDK serves the rest.
     */
    static SslProvider providerFor(CertificateAndKey identity) {
        boolean usualKey = identity.key() instanceof RSAKey
                || (identity.key() instanceof ECKey key
                        && key.getParams().getOrder().bitLength() <= 384);
        return usualKey && OpenSsl.isAvailable() ? SslProvider.OPENSSL : SslProvider.JDK;
    }

    private static SslContext build(
            SslContextBuilder builder, CertificateAndKey identity, X509ExtendedTrustManager trust) throws SSLException {
        return builder.sslProvider(providerFor(identity))
                .trustManager(trust)
                .protocols(PROTOCOLS)
                .ciphers(CIPHERS, SupportedCipherSuiteFilter.INSTANCE)
                .sessionCacheSize(MAX_SESSIONS)
                .build();
    }
}
