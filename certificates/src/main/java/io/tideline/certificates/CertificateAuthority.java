package io.tideline.certificates;

import static java.util.Objects.requireNonNull;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import org.bouncycastle.asn1.DERUTF8String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.X500NameBuilder;
import org.bouncycastle.asn1.x500.style.BCStyle;
import org.bouncycastle.asn1.x509.AuthorityKeyIdentifier;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.asn1.x509.SubjectKeyIdentifier;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/** A cluster's certificate authority. It issues P-256 keys, and all that it hands out is PEM. Immutable. */
public final class CertificateAuthority {
    private static final Duration LIFETIME = Duration.ofDays(20 * 365);

    /** Certificates start this long ago, for machines whose clocks are behind. */
    private static final Duration CLOCK_SLACK = Duration.ofDays(1);

    private static final int MAX_COMMON_NAME_CHARS = 64;
    private static final SecureRandom RANDOM = new SecureRandom();

    private final CertificateAndKey identity;

    /** A certificate and its unencrypted key. */
    public record Issued(String certificate, String key, Instant expiry, String authority) {
        /** Writes or replaces NAME.crt, NAME.key and ca.crt. Only the folder's permissions keep the key secret. */
        public TlsFiles writeTo(Path folder, String name) throws IOException {
            Files.createDirectories(folder);
            return new TlsFiles(
                    Files.writeString(folder.resolve(name + ".crt"), certificate),
                    Files.writeString(folder.resolve(name + ".key"), key),
                    null,
                    Files.writeString(folder.resolve("ca.crt"), authority));
        }

        @Override
        public String toString() {
            return "a certificate valid until " + expiry;
        }
    }

    private CertificateAuthority(CertificateAndKey identity) {
        this.identity = identity;
    }

    /** A new authority, with a random name. */
    public static CertificateAuthority generate() {
        try {
            KeyPair keys = newKeys();
            X500Name name = new X500NameBuilder()
                    .addRDN(BCStyle.CN, "Tideline cluster " + HexFormat.of().toHexDigits(RANDOM.nextLong()))
                    .build();
            X509v3CertificateBuilder draft = draft(
                            name, name, keys.getPublic(), Instant.now().plus(LIFETIME))
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
                    .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign | KeyUsage.cRLSign));
            X509Certificate certificate = sign(draft, new CertificateAndKey(List.of(), keys.getPrivate()));
            return new CertificateAuthority(new CertificateAndKey(List.of(certificate), keys.getPrivate()));
        } catch (GeneralSecurityException | IOException | OperatorCreationException cause) {
            throw new IllegalStateException("This JDK cannot make a certificate authority", cause);
        }
    }

    /** Throws a {@link PemException} naming any file that cannot be used, and why. */
    public static CertificateAuthority read(Path certificate, Path key) {
        PemFile certificateFile = PemFile.read(certificate);
        CertificateAndKey identity = CertificateAndKey.of(certificateFile, PemFile.read(key), null, Instant.now());
        if (identity.certificate().getBasicConstraints() < 0) {
            throw certificateFile.refuse("its certificate is not an authority's, so name the cluster's");
        }
        return new CertificateAuthority(identity);
    }

    public String certificate() {
        try {
            return pem("CERTIFICATE", identity.certificate().getEncoded());
        } catch (GeneralSecurityException cause) {
            throw new IllegalStateException("A certificate that was read cannot be written", cause);
        }
    }

    public String key() {
        return pem("PRIVATE KEY", identity.key().getEncoded());
    }

    /**
     * A node's certificate, for its client listeners and its peer links. It expires no later than the authority's.
     *
     * @param hosts every name and IP address that the node is dialled by
     */
    public Issued forNode(List<String> hosts, Duration lifetime) {
        String first = hosts.get(0);
        X500Name subject = new X500NameBuilder()
                .addRDN(BCStyle.OU, NodeCertificate.UNIT)
                .addRDN(BCStyle.CN, first.substring(0, Math.min(first.length(), MAX_COMMON_NAME_CHARS)))
                .build();
        return issue(subject, hosts, lifetime, KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth);
    }

    /** A client's certificate, with the subject {@code CN=name}. Peer ports do not accept it. */
    public Issued forClient(String name, Duration lifetime) {
        // As a string, a name that starts with '#' would be read as hexadecimal.
        X500Name subject = new X500NameBuilder()
                .addRDN(BCStyle.CN, new DERUTF8String(name))
                .build();
        return issue(subject, List.of(), lifetime, KeyPurposeId.id_kp_clientAuth);
    }

    /** A certificate with any subject and purposes. */
    public Issued issue(X500Name subject, List<String> hosts, Duration lifetime, KeyPurposeId... purposes) {
        try {
            KeyPair keys = newKeys();
            JcaX509CertificateHolder own = new JcaX509CertificateHolder(identity.certificate());
            Instant wanted = Instant.now().plus(lifetime);
            Instant latest = own.getNotAfter().toInstant();
            X509v3CertificateBuilder draft = draft(
                            own.getSubject(), subject, keys.getPublic(), wanted.isBefore(latest) ? wanted : latest)
                    .addExtension(Extension.basicConstraints, true, new BasicConstraints(false))
                    .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.digitalSignature))
                    .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purposes));
            SubjectKeyIdentifier ownKey = SubjectKeyIdentifier.fromExtensions(own.getExtensions());
            if (ownKey != null) {
                draft.addExtension(
                        Extension.authorityKeyIdentifier, false, new AuthorityKeyIdentifier(ownKey.getKeyIdentifier()));
            }
            if (!hosts.isEmpty()) {
                GeneralName[] names =
                        hosts.stream().map(CertificateAuthority::nameOf).toArray(GeneralName[]::new);
                draft.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names));
            }
            X509Certificate issued = sign(draft, identity);
            return new Issued(
                    pem("CERTIFICATE", issued.getEncoded()),
                    pem("PRIVATE KEY", keys.getPrivate().getEncoded()),
                    issued.getNotAfter().toInstant(),
                    certificate());
        } catch (GeneralSecurityException | IOException | OperatorCreationException cause) {
            throw new IllegalStateException("Cannot issue a certificate for " + subject, cause);
        }
    }

    private static GeneralName nameOf(String host) {
        boolean address = NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host);
        return new GeneralName(address ? GeneralName.iPAddress : GeneralName.dNSName, host);
    }

    private static KeyPair newKeys() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
        generator.initialize(new ECGenParameterSpec("secp256r1"), RANDOM);
        return generator.generateKeyPair();
    }

    private static X509v3CertificateBuilder draft(X500Name issuer, X500Name subject, PublicKey key, Instant expiry)
            throws GeneralSecurityException, IOException {
        BigInteger serial = new BigInteger(127, RANDOM).setBit(126);
        Date start = Date.from(Instant.now().minus(CLOCK_SLACK));
        return new JcaX509v3CertificateBuilder(issuer, serial, start, Date.from(expiry), subject, key)
                .addExtension(
                        Extension.subjectKeyIdentifier,
                        false,
                        new JcaX509ExtensionUtils().createSubjectKeyIdentifier(key));
    }

    private static X509Certificate sign(X509v3CertificateBuilder draft, CertificateAndKey signer)
            throws GeneralSecurityException, OperatorCreationException {
        JcaContentSignerBuilder signing = new JcaContentSignerBuilder(requireNonNull(signer.signatureAlgorithm()));
        return new JcaX509CertificateConverter().getCertificate(draft.build(signing.build(signer.key())));
    }

    private static String pem(String kind, byte[] encoded) {
        StringWriter text = new StringWriter();
        try (PemWriter writer = new PemWriter(text)) {
            writer.writeObject(new PemObject(kind, encoded));
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
        return text.toString();
    }
}
