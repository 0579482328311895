/** A node's dealings with the controller, and the controller's with the nodes. All of it runs on one event loop. */
@NullMarked
package io.tideline.broker.control;

import org.jspecify.annotations.NullMarked;
