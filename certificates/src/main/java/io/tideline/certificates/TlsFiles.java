package io.tideline.certificates;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * The PEM files of one end of TLS.
 *
 * @param certificate its own, followed by any intermediates
 * @param key may be the same file
 * @param authorities whose certificates are accepted from the other end; null if none are asked for
 */
public record TlsFiles(
        Path certificate,
        Path key,
        @Nullable String keyPassword,
        @Nullable Path authorities) {
    @Override
    public String toString() {
        return certificate.toString();
    }
}
