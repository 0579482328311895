/** What all of a node's meters share. */
@NullMarked
package io.tideline.protocol.metrics;

import org.jspecify.annotations.NullMarked;
