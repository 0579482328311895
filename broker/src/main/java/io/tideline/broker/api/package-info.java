/** What the areas of Kafka's API share. Each package below this one has an area's handlers and guards, and registers them. */
@NullMarked
package io.tideline.broker.api;

import org.jspecify.annotations.NullMarked;
