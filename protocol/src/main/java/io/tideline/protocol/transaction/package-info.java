/** The rule by which an operator aborts a transaction, which the client and the console share. */
@NullMarked
package io.tideline.protocol.transaction;

import org.jspecify.annotations.NullMarked;
