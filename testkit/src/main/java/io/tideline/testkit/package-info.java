/** A real cluster inside a test's JVM. Start at {@link io.tideline.testkit.TestCluster}. */
@NullMarked
package io.tideline.testkit;

import org.jspecify.annotations.NullMarked;
