/** Fetch, and its sessions. */
@NullMarked
package io.tideline.broker.api.fetch;

import org.jspecify.annotations.NullMarked;
