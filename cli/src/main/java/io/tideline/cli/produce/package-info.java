/** {@code tideline produce}. */
@NullMarked
package io.tideline.cli.produce;

import org.jspecify.annotations.NullMarked;
