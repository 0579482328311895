/** Calls from one node's event loop to another's. */
@NullMarked
package io.tideline.protocol.peer;

import org.jspecify.annotations.NullMarked;
