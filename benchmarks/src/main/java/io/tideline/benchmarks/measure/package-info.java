/** The workloads, one class each. A workload is the same client code whichever system it drives. */
@NullMarked
package io.tideline.benchmarks.measure;

import org.jspecify.annotations.NullMarked;
