/** Applies ACLs to requests: which operation each API needs on what, and how it is refused. */
@NullMarked
package io.tideline.broker.access;

import org.jspecify.annotations.NullMarked;
