/** Where a test kit or a launcher comes between a node and its machine. */
@NullMarked
package io.tideline.broker.machine;

import org.jspecify.annotations.NullMarked;
