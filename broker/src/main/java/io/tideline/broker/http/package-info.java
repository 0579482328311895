/** The HTTP port, with its authentication and origin checks. */
@NullMarked
package io.tideline.broker.http;

import org.jspecify.annotations.NullMarked;
