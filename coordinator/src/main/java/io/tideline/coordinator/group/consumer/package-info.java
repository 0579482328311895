/** Groups of the consumer protocol (KIP-848). */
@NullMarked
package io.tideline.coordinator.group.consumer;

import org.jspecify.annotations.NullMarked;
