/** The logs of one node: journal first, then the tail cache, then segments and a checkpoint. */
@NullMarked
package io.tideline.log.store;

import org.jspecify.annotations.NullMarked;
