/** How the controller tells that a node is gone. */
@NullMarked
package io.tideline.metadata.liveness;

import org.jspecify.annotations.NullMarked;
