/** The APIs for nodes, elections, reassignments, voters and upgrades. */
@NullMarked
package io.tideline.broker.api.cluster;

import org.jspecify.annotations.NullMarked;
