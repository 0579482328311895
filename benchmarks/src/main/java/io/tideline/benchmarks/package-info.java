/** The command that measures Tideline beside Apache Kafka. */
@NullMarked
package io.tideline.benchmarks;

import org.jspecify.annotations.NullMarked;
