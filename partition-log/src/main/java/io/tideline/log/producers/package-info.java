/**
 * What a log knows of its idempotent producers: in memory while they are active, and in files beside the segments once
 * memory is short.
 */
@NullMarked
package io.tideline.log.producers;

import org.jspecify.annotations.NullMarked;
