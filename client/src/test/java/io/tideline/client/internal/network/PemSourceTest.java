package io.tideline.client.internal.network;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.certificates.CertificateAuthority;
import java.io.StringWriter;
import java.math.BigInteger;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Provider;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.List;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JcaMiscPEMGenerator;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMEncryptorBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PemSourceTest {
    private static final Provider BOUNCY_CASTLE = new BouncyCastleProvider();
    private static final CertificateAuthority AUTHORITY = CertificateAuthority.generate();
    private static final CertificateAuthority.Issued ALICE = AUTHORITY.forClient("alice", Duration.ofDays(1));
    private static final String PASSWORD = "open sesame";

    @ParameterizedTest
    @CsvSource({
        "EC,      SHA256withECDSA, pkcs8,                 BEGIN PRIVATE KEY",
        "EC,      SHA256withECDSA, traditional,           BEGIN EC PRIVATE KEY",
        "EC,      SHA256withECDSA, encrypted pkcs8,       BEGIN ENCRYPTED PRIVATE KEY",
        "EC,      SHA256withECDSA, encrypted traditional, DEK-Info",
        "RSA,     SHA256withRSA,   traditional,           BEGIN RSA PRIVATE KEY",
        "Ed25519, Ed25519,         pkcs8,                 BEGIN PRIVATE KEY",
        "Ed448,   Ed448,           pkcs8,                 BEGIN PRIVATE KEY"
    })
    void keyIsReadFromTheFileOfItsCertificate(String algorithm, String signature, String form, String mark)
            throws Exception {
        String text = selfSigned(algorithm, signature, form).replace("\n", "\r\n");
        assertThat(text).contains(mark);
        PemSource both = new PemSource(text, "both.pem");

        assertThat(both.keyFor(both.certificates(), PASSWORD).signatureAlgorithm())
                .isEqualTo(signature);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " ", "\n    "})
    void lineBreaksAndBlocksOfOtherKindsDoNotMatter(String lineBreak) {
        String bundle = ALICE.certificate() + block("DH PARAMETERS") + AUTHORITY.certificate() + ALICE.key();
        PemSource pem = new PemSource(bundle.replace("\n", lineBreak), "its value");

        assertThat(pem.certificates()).hasSize(2);
        assertThat(pem.keyFor(pem.certificates(), null)).hasToString("CN=alice");
    }

    @Test
    void expiredCertificateIsLeftForTheNodeToReject() {
        CertificateAuthority.Issued expired = AUTHORITY.forClient("bob", Duration.ofHours(-1));
        PemSource pem = new PemSource(expired.certificate() + expired.key(), "both.pem");

        assertThat(pem.keyFor(pem.certificates(), null)).hasToString("CN=bob");
    }

    @Test
    void refusalSaysWhatIsWrongAndQuotesNothing() throws Exception {
        String encrypted = selfSigned("EC", "SHA256withECDSA", "encrypted pkcs8");

        assertKeyRefused(
                ALICE.certificate(),
                null,
                "it holds no private key in PEM, which begins with -----BEGIN PRIVATE KEY-----");
        assertKeyRefused(block("PRIVATE KEY"), null, "its key is damaged, or is not in PKCS #8, PKCS #1 or SEC 1");
        assertKeyRefused(encrypted, null, "its key is encrypted, so give its password (ssl.key.password)");
        assertKeyRefused(encrypted, "open barley", "the password does not open its key, or Java lacks its cipher");
        assertKeyRefused(encrypted, PASSWORD, "it is not the key of the certificate of CN=alice");
        assertKeyRefused(
                selfSigned("Ed25519", "Ed25519", "pkcs8"), null, "it is not the EC key that the certificate needs");
        assertThatThrownBy(new PemSource(block("CERTIFICATE"), "ca.pem")::certificates)
                .hasMessage("Cannot use ca.pem: a certificate in it is damaged.");
    }

    private static void assertKeyRefused(String key, @Nullable String password, String reason) {
        List<X509Certificate> chain = new PemSource(ALICE.certificate(), "own.crt").certificates();
        assertThatThrownBy(() -> new PemSource(key, "own.key").keyFor(chain, password))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessage("Cannot use own.key: " + reason + ".")
                .hasNoCause();
    }

    private static String block(String label) {
        return "-----BEGIN %1$s-----\nhunter22\n-----END %1$s-----\n".formatted(label);
    }

    private static String selfSigned(String algorithm, String signature, String form) throws Exception {
        // The JDK's EC keys leave out the curve where the traditional form has it.
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm, BOUNCY_CASTLE);
        if (algorithm.equals("EC")) {
            generator.initialize(256);
        } else if (algorithm.startsWith("Ed")) {
            generator = KeyPairGenerator.getInstance(algorithm);
        }
        KeyPair keys = generator.generateKeyPair();
        X500Name name = new X500Name("CN=own");
        Date now = Date.from(Instant.now());
        StringWriter text = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
            writer.writeObject(
                    switch (form) {
                        case "pkcs8" -> new JcaPKCS8Generator(keys.getPrivate(), null);
                        case "traditional" -> new JcaMiscPEMGenerator(keys.getPrivate());
                        case "encrypted pkcs8" ->
                            new JcaPKCS8Generator(
                                    keys.getPrivate(),
                                    new JceOpenSSLPKCS8EncryptorBuilder(PKCS8Generator.AES_256_CBC)
                                            .setProvider(BOUNCY_CASTLE)
                                            .setPassword(PASSWORD.toCharArray())
                                            .build());
                        default ->
                            new JcaMiscPEMGenerator(
                                    keys.getPrivate(),
                                    new JcePEMEncryptorBuilder("AES-128-CBC")
                                            .setProvider(BOUNCY_CASTLE)
                                            .build(PASSWORD.toCharArray()));
                    });
            writer.writeObject(new JcaX509v3CertificateBuilder(name, BigInteger.ONE, now, now, name, keys.getPublic())
                    .build(new JcaContentSignerBuilder(signature).build(keys.getPrivate())));
        }
        return text.toString();
    }
}
