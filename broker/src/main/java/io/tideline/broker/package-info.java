/** One Tideline node, and the wiring of its parts. */
@NullMarked
package io.tideline.broker;

import org.jspecify.annotations.NullMarked;
