/** {@code tideline profile}. */
@NullMarked
package io.tideline.cli.profile;

import org.jspecify.annotations.NullMarked;
