/** Certificates and keys in PEM: reading and checking them, for nodes and clients alike, and issuing them. */
@NullMarked
package io.tideline.certificates;

import org.jspecify.annotations.NullMarked;
