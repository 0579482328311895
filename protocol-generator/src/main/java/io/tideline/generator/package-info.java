/** Turns Kafka's published message schemas into Java records. Runs during the build and is never shipped. */
@NullMarked
package io.tideline.generator;

import org.jspecify.annotations.NullMarked;
