/** The pages of the web console. */
@NullMarked
package io.tideline.console;

import org.jspecify.annotations.NullMarked;
