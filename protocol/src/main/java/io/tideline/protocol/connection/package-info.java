/** Host name verification that nodes and clients share. */
@NullMarked
package io.tideline.protocol.connection;

import org.jspecify.annotations.NullMarked;
