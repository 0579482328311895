/** A producer, a consumer and an admin for Tideline and for Apache Kafka. Start at {@link io.tideline.client.Tideline}. */
@NullMarked
package io.tideline.client;

import org.jspecify.annotations.NullMarked;
