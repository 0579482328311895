/** Records what clients sent, were told and read, and checks that against what a cluster holds in the end. */
@NullMarked
package io.tideline.history;

import org.jspecify.annotations.NullMarked;
