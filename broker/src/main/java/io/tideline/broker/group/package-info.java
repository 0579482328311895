/** Consumer groups and their offsets. The classes here own no thread or clock, and belong to the partitions' loop. */
@NullMarked
package io.tideline.broker.group;

import org.jspecify.annotations.NullMarked;
