/**
 * Both ends of the sessions between the nodes and the controller: {@link ControllerLink} on a node, and {@link
 * ActiveController} on the controller. These classes own no thread, socket, file, clock or source of randomness, so the
 * simulator runs them as they are.
 */
@NullMarked
package io.tideline.broker.control.session;

import org.jspecify.annotations.NullMarked;
