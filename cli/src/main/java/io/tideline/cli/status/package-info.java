/** The commands that show, configure, balance and upgrade a running cluster. */
@NullMarked
package io.tideline.cli.status;

import org.jspecify.annotations.NullMarked;
