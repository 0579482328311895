/** Which member should have which partition, in groups whose coordinator decides that. */
@NullMarked
package io.tideline.broker.group.assignment;

import org.jspecify.annotations.NullMarked;
