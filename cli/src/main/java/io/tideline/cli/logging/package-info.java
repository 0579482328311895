/** Filters what Ratis and gRPC write to a node's log. */
@NullMarked
package io.tideline.cli.logging;

import org.jspecify.annotations.NullMarked;
