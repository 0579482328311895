/** Child processes, and the folders and ports they use, all of which end with the run that made them. */
@NullMarked
package io.tideline.harness.process;

import org.jspecify.annotations.NullMarked;
