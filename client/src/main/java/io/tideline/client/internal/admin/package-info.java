/** Routing and retries for the admin's requests. */
@NullMarked
package io.tideline.client.internal.admin;

import org.jspecify.annotations.NullMarked;
