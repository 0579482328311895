/** What a node serves over HTTP. */
@NullMarked
package io.tideline.broker.http;

import org.jspecify.annotations.NullMarked;
