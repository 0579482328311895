/** The commands for limits on rates. */
@NullMarked
package io.tideline.cli.quota;

import org.jspecify.annotations.NullMarked;
