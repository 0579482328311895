/** The rules for lag, resets and offsets by time, which the client, the command line, the console and the metrics share. */
@NullMarked
package io.tideline.protocol.offset;

import org.jspecify.annotations.NullMarked;
