/** The APIs of groups and their offsets. */
@NullMarked
package io.tideline.broker.api.group;

import org.jspecify.annotations.NullMarked;
