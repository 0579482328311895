/** Records what a cluster acknowledged, reads back what it holds, and compares the two. */
@NullMarked
package io.tideline.harness.history;

import org.jspecify.annotations.NullMarked;
