/** {@code tideline bench}. */
@NullMarked
package io.tideline.cli.bench;

import org.jspecify.annotations.NullMarked;
