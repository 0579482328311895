/**
 * Which of a log's transactions were aborted: in the heap while they are recent, and in files beside the segments after
 * that.
 */
@NullMarked
package io.tideline.log.aborts;

import org.jspecify.annotations.NullMarked;
