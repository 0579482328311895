package io.tideline.broker.tls;

import io.tideline.protocol.connection.UnderscoredHost;
import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.function.Supplier;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * A trust manager that uses the latest authorities, for a JDK context that is built only once. A resumed session would
 * skip the check, so each session is invalidated.
 */
final class CurrentTrust extends X509ExtendedTrustManager {
    private final Supplier<X509ExtendedTrustManager> trust;

    CurrentTrust(Supplier<X509ExtendedTrustManager> trust) {
        this.trust = trust;
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        trust.get().checkClientTrusted(chain, authType, engine);
        engine.getHandshakeSession().invalidate();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, SSLEngine engine)
            throws CertificateException {
        // gRPC makes the engine, so this is the first chance.
        UnderscoredHost.turnOffJdksCheck(engine);
        trust.get().checkServerTrusted(chain, authType, engine);
        engine.getHandshakeSession().invalidate();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        throw withoutAnEngine();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType, Socket socket)
            throws CertificateException {
        throw withoutAnEngine();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw withoutAnEngine();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw withoutAnEngine();
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return trust.get().getAcceptedIssuers();
    }

    private static CertificateException withoutAnEngine() {
        return new CertificateException("only an engine's handshakes are judged");
    }
}
