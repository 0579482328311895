/** The consumer: fetching, positions, commits, and membership in both group protocols. */
@NullMarked
package io.tideline.client.internal.consumer;

import org.jspecify.annotations.NullMarked;
