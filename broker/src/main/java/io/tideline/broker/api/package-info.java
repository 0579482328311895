/** One handler for each Kafka API. */
@NullMarked
package io.tideline.broker.api;

import org.jspecify.annotations.NullMarked;
