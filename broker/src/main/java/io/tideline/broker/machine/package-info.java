/** The hooks by which a test kit or a launcher replaces parts of a node's environment. */
@NullMarked
package io.tideline.broker.machine;

import org.jspecify.annotations.NullMarked;
