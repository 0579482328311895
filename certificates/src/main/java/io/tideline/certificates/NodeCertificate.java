package io.tideline.certificates;

import java.security.cert.X509Certificate;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1String;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x500.style.BCStyle;

/** What tells a node's certificate from a client's, when one authority issues both. */
public final class NodeCertificate {
    /** The organizational unit that makes a certificate a node's. */
    public static final String UNIT = "Tideline node";

    private NodeCertificate() {}

    /** Looks at the subject's parts, never at its text, where a client's name could spell the unit out. */
    public static boolean hasNodeUnit(X509Certificate certificate) {
        X500Name subject =
                X500Name.getInstance(certificate.getSubjectX500Principal().getEncoded());
        return Stream.of(subject.getRDNs())
                .flatMap(part -> Stream.of(part.getTypesAndValues()))
                .anyMatch(part -> part.getType().equals(BCStyle.OU)
                        && part.getValue() instanceof ASN1String unit
                        && unit.getString().equals(UNIT));
    }
}
