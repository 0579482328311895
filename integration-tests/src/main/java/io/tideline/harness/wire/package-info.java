/** Kafka's protocol on a plain socket, with no client in between to retry or to hide an error. */
@NullMarked
package io.tideline.harness.wire;

import org.jspecify.annotations.NullMarked;
