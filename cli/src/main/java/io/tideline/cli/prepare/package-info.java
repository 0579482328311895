/** The training run from which a JVM learns which classes to archive. */
@NullMarked
package io.tideline.cli.prepare;

import org.jspecify.annotations.NullMarked;
