package io.tideline.broker.tls;

import io.tideline.broker.tls.TlsMaterial.Reading;
import io.tideline.certificates.PemException;
import io.tideline.certificates.TlsFiles;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the last good material from a set of files. It compares contents, which sees through renames, swapped links and
 * coarse timestamps alike. One thread at a time checks the files, and any may read the material.
 */
final class TlsReloader {
    private static final Logger LOG = LoggerFactory.getLogger(TlsReloader.class);
    private static final Duration LONGEST_NOTICE = Duration.ofDays(30);
    private static final Duration BETWEEN_WARNINGS = Duration.ofDays(1);

    private final TlsFiles files;
    private final boolean betweenNodes;
    private volatile TlsMaterial material;
    private Reading inUse;
    private @Nullable Reading lastSeen;
    private @Nullable String lastLoggedFailure;
    private Instant nextWarning = Instant.MIN;

    TlsReloader(TlsFiles files, boolean betweenNodes, Instant now) {
        this.files = files;
        this.betweenNodes = betweenNodes;
        this.inUse = Reading.of(files);
        this.lastSeen = inUse;
        this.material = TlsMaterial.of(inUse, files.keyPassword(), betweenNodes, now);
        warnOfExpiry(now);
    }

    TlsMaterial material() {
        return material;
    }

    /** Reloads once two checks in a row have seen the same change, since the files are not all replaced at one moment. */
    synchronized void checkForChanges(Instant now) {
        Reading before = lastSeen;
        lastSeen = null;
        try {
            Reading seen = Reading.of(files);
            lastSeen = seen;
            if (seen.equals(inUse)) {
                lastLoggedFailure = null;
            } else if (seen.equals(before)) {
                reload(seen, now);
            }
        } catch (PemException unusable) {
            if (Objects.equals(before, lastSeen) && !Objects.equals(unusable.getMessage(), lastLoggedFailure)) {
                lastLoggedFailure = unusable.getMessage();
                LOG.warn("{} What was loaded before stays in use.", lastLoggedFailure);
            }
        }
        warnOfExpiry(now);
    }

    private void reload(Reading seen, Instant now) {
        material = TlsMaterial.of(seen, files.keyPassword(), betweenNodes, now);
        inUse = seen;
        lastLoggedFailure = null;
        nextWarning = Instant.MIN;
        LOG.info(
                "Reloaded TLS {} from {}, whose certificate is valid until {}",
                betweenNodes ? "between nodes" : "for clients",
                files,
                material.identity().certificate().getNotAfter().toInstant());
    }

    private void warnOfExpiry(Instant now) {
        if (now.isBefore(nextWarning)) {
            return;
        }
        material.reliedOn().stream()
                .filter(certificate -> expiresSoon(certificate, now))
                .min(Comparator.comparing(X509Certificate::getNotAfter))
                .ifPresent(certificate -> {
                    Instant end = certificate.getNotAfter().toInstant();
                    nextWarning = now.plus(BETWEEN_WARNINGS);
                    LOG.warn(
                            "TLS with {} relies on the certificate of '{}', which {} at {}: renew it",
                            files,
                            certificate.getSubjectX500Principal().getName(),
                            now.isAfter(end) ? "expired" : "expires",
                            end);
                });
    }

    /** A short-lived certificate gets warnings only in the last quarter of its life. */
    private static boolean expiresSoon(X509Certificate certificate, Instant now) {
        Instant end = certificate.getNotAfter().toInstant();
        Duration quarter =
                Duration.between(certificate.getNotBefore().toInstant(), end).dividedBy(4);
        return now.isAfter(end.minus(quarter.compareTo(LONGEST_NOTICE) < 0 ? quarter : LONGEST_NOTICE));
    }
}
