/** Where Kafka clients connect: frames in, one handler for each API, answers out in order. */
@NullMarked
package io.tideline.broker.listener;

import org.jspecify.annotations.NullMarked;
