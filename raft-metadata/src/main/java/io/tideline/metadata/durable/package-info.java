/** Small files that are written whole and survive a power cut. */
@NullMarked
package io.tideline.metadata.durable;

import org.jspecify.annotations.NullMarked;
