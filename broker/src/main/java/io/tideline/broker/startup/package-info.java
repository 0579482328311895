/** Why a node cannot start. */
@NullMarked
package io.tideline.broker.startup;

import org.jspecify.annotations.NullMarked;
