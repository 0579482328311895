/** Retention and compaction, which keep a log bounded. */
@NullMarked
package io.tideline.log.cleaning;

import org.jspecify.annotations.NullMarked;
