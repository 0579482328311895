/** The primitives, headers and frames that Kafka's messages are made of. */
@NullMarked
package io.tideline.protocol.wire;

import org.jspecify.annotations.NullMarked;
