/** A replica's segment and index files. Everything here blocks, and runs on the replica's I/O thread. */
@NullMarked
package io.tideline.log.segment;

import org.jspecify.annotations.NullMarked;
