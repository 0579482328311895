/** What replicas and the controller tell each other. */
@NullMarked
package io.tideline.protocol.replica;

import org.jspecify.annotations.NullMarked;
