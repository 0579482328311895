/** A node's control plane: it connects the controller sessions to Netty, Ratis and the disk, on one event loop. */
@NullMarked
package io.tideline.broker.control;

import org.jspecify.annotations.NullMarked;
