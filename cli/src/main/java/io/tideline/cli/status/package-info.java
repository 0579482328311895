/** The commands that look at a running cluster as a whole, and tidy it. */
@NullMarked
package io.tideline.cli.status;

import org.jspecify.annotations.NullMarked;
