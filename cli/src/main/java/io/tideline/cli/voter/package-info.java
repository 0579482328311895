/** {@code tideline voter}: the nodes that elect the controller. */
@NullMarked
package io.tideline.cli.voter;

import org.jspecify.annotations.NullMarked;
