/** What the rest of the client shares: its event loop, errors and counters. Nothing in or below this package is API. */
@NullMarked
package io.tideline.client.internal;

import org.jspecify.annotations.NullMarked;
