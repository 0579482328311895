/** Whether the cluster and this node are well. */
@NullMarked
package io.tideline.broker.health;

import org.jspecify.annotations.NullMarked;
