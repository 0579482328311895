/** The simplest way to call a node: one request at a time, on a socket that blocks. */
@NullMarked
package io.tideline.protocol.connection;

import org.jspecify.annotations.NullMarked;
