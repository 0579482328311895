/** What is known about a log without reading it. All of it derives from the log's batches. */
@NullMarked
package io.tideline.log.state;

import org.jspecify.annotations.NullMarked;
