package io.tideline.broker.tls;

import io.tideline.certificates.NodeCertificate;
import io.tideline.protocol.connection.UnderscoredHost;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/** Accepts a certificate only if a trusted authority has issued it, and it is a node's. */
final class NodeTrust extends X509ExtendedTrustManager {
    private final X509ExtendedTrustManager authorities;

    NodeTrust(X509ExtendedTrustManager authorities) {
        this.authorities = authorities;
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        requireNode(chain);
        authorities.checkClientTrusted(chain, authType);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        requireNode(chain);
        authorities.checkClientTrusted(chain, authType, socket);
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        requireNode(chain);
        authorities.checkClientTrusted(chain, authType, engine);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        requireNode(chain);
        authorities.checkServerTrusted(chain, authType);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        requireNode(chain);
        authorities.checkServerTrusted(chain, authType, socket);
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        requireNode(chain);
        authorities.checkServerTrusted(chain, authType, engine);
        UnderscoredHost.requireNamedBy(chain[0], engine);
    }

    /** Empty, so that the other end presents whatever it has, and the refusal can say what is wrong with it. */
    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }

    private static void requireNode(X509Certificate[] chain) throws CertificateException {
        if (!NodeCertificate.hasNodeUnit(chain[0])) {
            throw new CertificateException("the certificate of '%s' is not a node's, since it lacks 'OU=%s'"
                    .formatted(chain[0].getSubjectX500Principal().getName(), NodeCertificate.UNIT));
        }
    }
}
