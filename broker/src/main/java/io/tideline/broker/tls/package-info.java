/** Certificates and keys from PEM files, for the listeners and for the links between nodes. */
@NullMarked
package io.tideline.broker.tls;

import org.jspecify.annotations.NullMarked;
