/** What request handlers may do with replicas, and the rules that keep those reads and writes safe. */
@NullMarked
package io.tideline.log.shard;

import org.jspecify.annotations.NullMarked;
