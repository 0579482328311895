/** Carries replication between two nodes over a connection of its own. */
@NullMarked
package io.tideline.broker.replication;

import org.jspecify.annotations.NullMarked;
