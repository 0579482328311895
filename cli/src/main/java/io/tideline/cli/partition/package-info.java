/** {@code tideline partition}. */
@NullMarked
package io.tideline.cli.partition;

import org.jspecify.annotations.NullMarked;
