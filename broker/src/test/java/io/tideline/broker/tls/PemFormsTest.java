package io.tideline.broker.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.netty.handler.ssl.ClientAuth;
import io.tideline.broker.network.Transport;
import io.tideline.broker.startup.StartupException;
import io.tideline.certificates.CertificateAndKey;
import io.tideline.certificates.CertificateAuthority;
import io.tideline.certificates.TlsFiles;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Provider;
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
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PemFormsTest {
    private static final Provider BOUNCY_CASTLE = new BouncyCastleProvider();
    private static final String PASSWORD = "open sesame";

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({
        "EC,      pkcs8,                 BEGIN PRIVATE KEY",
        "EC,      traditional,           BEGIN EC PRIVATE KEY",
        "EC,      encrypted pkcs8,       BEGIN ENCRYPTED PRIVATE KEY",
        "EC,      encrypted traditional, DEK-Info",
        "RSA,     traditional,           BEGIN RSA PRIVATE KEY",
        "Ed25519, pkcs8,                 BEGIN PRIVATE KEY"
    })
    void keyAndCertificateServeFromOneFileSavedOnWindows(String algorithm, String form, String mark) throws Exception {
        Path file = selfSigned(algorithm, form);
        Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n"));
        assertThat(file).content().contains(mark);

        try (TlsEndpoint tls = TlsEndpoint.open(new TlsFiles(file, file, PASSWORD, null));
                Echo echo = new Echo(() -> tls.newServerHandler(Transport.ALLOCATOR, ClientAuth.NONE))) {
            assertThat(echo.visit(Echo.client(null, file), "TLSv1.3").server()).isEqualTo("CN=own");
        }
    }

    @ParameterizedTest
    @CsvSource({"encrypted pkcs8", "encrypted traditional"})
    void encryptedKeyNeedsItsPassword(String form) throws Exception {
        Path file = selfSigned("EC", form);

        assertRefused(new TlsFiles(file, file, null, null), file, "its key is encrypted");
        assertRefused(new TlsFiles(file, file, "open barley", null), file, "the password does not open its key");
    }

    @Test
    void refusalNamesTheFileAndTheCause() throws IOException {
        CertificateAuthority authority = CertificateAuthority.generate();
        TlsFiles good = issue(authority, "good", Duration.ofDays(1));
        TlsFiles other = issue(authority, "other", Duration.ofDays(1));
        TlsFiles expired = issue(authority, "expired", Duration.ofHours(-1));
        Path missing = folder.resolve("missing");
        Path binary = Files.write(folder.resolve("store.p12"), new byte[] {0x30, (byte) 0x82, 1, 2});
        Path cut = Files.writeString(
                folder.resolve("cut"), Files.readString(good.key()).substring(0, 80));

        assertRefused(new TlsFiles(missing, good.key(), null, null), missing, "no such file");
        assertRefused(new TlsFiles(folder, good.key(), null, null), folder, "cannot be read");
        assertRefused(new TlsFiles(good.certificate(), good.key(), null, binary), binary, "not PEM");
        assertRefused(new TlsFiles(good.certificate(), cut, null, null), cut, "cut short");
        assertRefused(new TlsFiles(good.key(), good.key(), null, null), good.key(), "no certificate");
        assertRefused(
                new TlsFiles(good.certificate(), good.certificate(), null, null), good.certificate(), "no private key");
        assertRefused(new TlsFiles(good.certificate(), other.key(), null, null), other.key(), "does not match");
        assertRefused(expired, expired.certificate(), "expired at");
    }

    private TlsFiles issue(CertificateAuthority authority, String name, Duration lifetime) throws IOException {
        return authority.forNode(List.of("127.0.0.1"), lifetime).writeTo(folder, name);
    }

    private static void assertRefused(TlsFiles files, Path culprit, String cause) {
        assertThatThrownBy(() -> TlsEndpoint.open(files))
                .isInstanceOf(StartupException.class)
                .hasMessageStartingWith("Cannot use " + culprit + " for TLS")
                .hasMessageContaining(cause)
                .hasMessageNotContaining("barley");
    }

    private Path selfSigned(String algorithm, String form) throws Exception {
        // The JDK's EC keys leave out the curve where the traditional form has it.
        KeyPairGenerator generator = algorithm.equals("EC")
                ? KeyPairGenerator.getInstance(algorithm, BOUNCY_CASTLE)
                : KeyPairGenerator.getInstance(algorithm);
        generator.initialize(
                switch (algorithm) {
                    case "RSA" -> 2048;
                    case "EC" -> 256;
                    default -> 255;
                });
        KeyPair keys = generator.generateKeyPair();
        X500Name name = new X500Name("CN=own");
        Instant now = Instant.now();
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
            writer.write("Bag Attributes\n    friendlyName: own\n");
            String signature = new CertificateAndKey(List.of(), keys.getPrivate()).signatureAlgorithm();
            writer.writeObject(new JcaX509v3CertificateBuilder(
                            name,
                            BigInteger.ONE,
                            Date.from(now.minusSeconds(60)),
                            Date.from(now.plusSeconds(3600)),
                            name,
                            keys.getPublic())
                    .build(new JcaContentSignerBuilder(signature).build(keys.getPrivate())));
        }
        return Files.writeString(folder.resolve("both.pem"), text.toString());
    }
}
