/** A node's settings: what they are, how its file is read, and what is refused before the node starts. */
@NullMarked
package io.tideline.broker.config;

import org.jspecify.annotations.NullMarked;
