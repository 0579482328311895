/** What the cluster looks like at one version, as immutable values that any thread may read. */
@NullMarked
package io.tideline.metadata.image;

import org.jspecify.annotations.NullMarked;
