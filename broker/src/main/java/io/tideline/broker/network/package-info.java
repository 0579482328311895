/** The node's sockets and event loops. */
@NullMarked
package io.tideline.broker.network;

import org.jspecify.annotations.NullMarked;
