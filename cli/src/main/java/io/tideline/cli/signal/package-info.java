/** Turns the operating system's signals into a request that a command can act on. */
@NullMarked
package io.tideline.cli.signal;

import org.jspecify.annotations.NullMarked;
