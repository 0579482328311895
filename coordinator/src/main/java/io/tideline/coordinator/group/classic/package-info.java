/** Groups of Kafka's classic protocol, which join and sync in rounds. */
@NullMarked
package io.tideline.coordinator.group.classic;

import org.jspecify.annotations.NullMarked;
