/** Turns samples into a table of figures, ratios and targets. */
@NullMarked
package io.tideline.benchmarks.report;

import org.jspecify.annotations.NullMarked;
