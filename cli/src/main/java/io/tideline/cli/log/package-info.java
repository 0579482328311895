/** {@code tideline log}. */
@NullMarked
package io.tideline.cli.log;

import org.jspecify.annotations.NullMarked;
