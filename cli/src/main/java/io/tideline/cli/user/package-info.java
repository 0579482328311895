/** The commands for those who log in. */
@NullMarked
package io.tideline.cli.user;

import org.jspecify.annotations.NullMarked;
