/** Small files that survive a power cut whole. */
@NullMarked
package io.tideline.durable;

import org.jspecify.annotations.NullMarked;
