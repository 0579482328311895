/** The {@code tideline} command. Each subcommand has a package of its own. */
@NullMarked
package io.tideline.cli;

import org.jspecify.annotations.NullMarked;
