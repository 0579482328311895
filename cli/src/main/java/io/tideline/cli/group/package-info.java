/** {@code tideline group}. */
@NullMarked
package io.tideline.cli.group;

import org.jspecify.annotations.NullMarked;
