/** The APIs of producer ids and transactions. */
@NullMarked
package io.tideline.broker.api.transaction;

import org.jspecify.annotations.NullMarked;
