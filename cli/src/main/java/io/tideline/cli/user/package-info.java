/** {@code tideline user}. */
@NullMarked
package io.tideline.cli.user;

import org.jspecify.annotations.NullMarked;
