/** {@code tideline quota}. */
@NullMarked
package io.tideline.cli.quota;

import org.jspecify.annotations.NullMarked;
