/** Connections between nodes: framing, the handshake, and handing a connection to whoever serves its purpose. */
@NullMarked
package io.tideline.broker.peer;

import org.jspecify.annotations.NullMarked;
