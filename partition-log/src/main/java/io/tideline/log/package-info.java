/** A node's logs: how they are stored, replicated and cleaned. */
@NullMarked
package io.tideline.log;

import org.jspecify.annotations.NullMarked;
