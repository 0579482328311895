/** {@code tideline transaction}. */
@NullMarked
package io.tideline.cli.transaction;

import org.jspecify.annotations.NullMarked;
