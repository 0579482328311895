/** {@code tideline node}: listing, maintenance and decommissioning. */
@NullMarked
package io.tideline.cli.node;

import org.jspecify.annotations.NullMarked;
