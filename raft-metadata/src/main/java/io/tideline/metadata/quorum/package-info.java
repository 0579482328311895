/** The metadata log on Apache Ratis. No other package knows of Ratis. */
@NullMarked
package io.tideline.metadata.quorum;

import org.jspecify.annotations.NullMarked;
