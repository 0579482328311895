package io.tideline.metadata.quorum;

import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManager;

/** Mutual TLS between voters. The JDK asks both at every handshake, so they may change their answers. */
public record QuorumTls(KeyManager keys, TrustManager trust) {}
