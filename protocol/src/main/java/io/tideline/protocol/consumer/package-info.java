/** The bytes in which the members of a classic group tell each other their subscriptions and assignments. */
@NullMarked
package io.tideline.protocol.consumer;

import org.jspecify.annotations.NullMarked;
