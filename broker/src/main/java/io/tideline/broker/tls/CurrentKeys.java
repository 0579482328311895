package io.tideline.broker.tls;

import io.tideline.certificates.CertificateAndKey;
import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/**
 * A key manager that presents the latest certificate, for a context that is built only once. A reload between the calls
 * for the key and for the chain fails that one handshake, and the dialer tries again.
 */
final class CurrentKeys extends X509ExtendedKeyManager {
    private static final String ALIAS = "node";

    private final Supplier<CertificateAndKey> identity;

    CurrentKeys(Supplier<CertificateAndKey> identity) {
        this.identity = identity;
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return identity.get().key();
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return identity.get().chainArray();
    }

    @Override
    public @Nullable String chooseEngineClientAlias(String[] keyTypes, Principal[] issuers, SSLEngine engine) {
        return aliasFor(keyTypes);
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String keyType, Principal[] issuers, SSLEngine engine) {
        return aliasFor(keyType);
    }

    @Override
    public @Nullable String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
        return aliasFor(keyTypes);
    }

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
        return aliasFor(keyType);
    }

    @Override
    public String[] getClientAliases(String keyType, Principal[] issuers) {
        return getServerAliases(keyType, issuers);
    }

    @Override
    public String[] getServerAliases(String keyType, Principal[] issuers) {
        return Stream.ofNullable(aliasFor(keyType)).toArray(String[]::new);
    }

    private @Nullable String aliasFor(String... keyTypes) {
        return Stream.of(keyTypes).anyMatch(identity.get().key().getAlgorithm()::equals) ? ALIAS : null;
    }
}
