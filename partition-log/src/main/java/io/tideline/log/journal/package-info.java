/** The node's one write-ahead journal, which makes every change to every replica durable. */
@NullMarked
package io.tideline.log.journal;

import org.jspecify.annotations.NullMarked;
