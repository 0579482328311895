/** Groups of Kafka's classic protocol, which rebalance with JoinGroup and SyncGroup. */
@NullMarked
package io.tideline.coordinator.group.classic;

import org.jspecify.annotations.NullMarked;
