package io.tideline.client.internal.network;

import java.net.Socket;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.WeakHashMap;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/**
 * The client's certificate, if it has one. It records which handshakes asked for it, since a node that then rejects the
 * client may close the connection with no alert. Safe for any thread.
 */
public final class ClientKeyManager extends X509ExtendedKeyManager {
    private static final String ALIAS = "client";

    private final List<X509Certificate> chain;
    private final @Nullable PrivateKey key;
    private final Set<SSLEngine> asked = Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));

    private ClientKeyManager(List<X509Certificate> chain, @Nullable PrivateKey key) {
        this.chain = chain;
        this.key = key;
    }

    public static ClientKeyManager none() {
        return new ClientKeyManager(List.of(), null);
    }

    public static ClientKeyManager of(PemSource certificates, PemSource keyText, @Nullable String password) {
        List<X509Certificate> chain = certificates.certificates();
        return new ClientKeyManager(chain, keyText.keyFor(chain, password).key());
    }

    Optional<X509Certificate> certificate() {
        return chain.stream().findFirst();
    }

    boolean wasAskedForBy(SSLEngine engine) {
        return asked.contains(engine);
    }

    /**
     * Ignores the issuers that the node names, since a rejected certificate gives a clearer error than a missing one.
     */
    @Override
    public @Nullable String chooseEngineClientAlias(String[] keyTypes, Principal[] issuers, SSLEngine engine) {
        asked.add(engine);
        return key != null && List.of(keyTypes).contains(key.getAlgorithm()) ? ALIAS : null;
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return chain.toArray(X509Certificate[]::new);
    }

    @Override
    public @Nullable PrivateKey getPrivateKey(String alias) {
        return key;
    }

    @Override
    public String[] getClientAliases(String keyType, Principal[] issuers) {
        throw new UnsupportedOperationException();
    }

    @Override
    public String chooseClientAlias(String[] keyTypes, Principal[] issuers, Socket socket) {
        throw new UnsupportedOperationException();
    }

    @Override
    public String[] getServerAliases(String keyType, Principal[] issuers) {
        throw new UnsupportedOperationException();
    }

    @Override
    public String chooseServerAlias(String keyType, Principal[] issuers, Socket socket) {
        throw new UnsupportedOperationException();
    }
}
