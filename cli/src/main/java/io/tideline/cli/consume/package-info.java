/** {@code tideline consume}. */
@NullMarked
package io.tideline.cli.consume;

import org.jspecify.annotations.NullMarked;
