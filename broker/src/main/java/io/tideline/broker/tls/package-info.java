/** TLS for the listeners and for the links between nodes, from PEM files that are reloaded when they change. */
@NullMarked
package io.tideline.broker.tls;

import org.jspecify.annotations.NullMarked;
