/** The vocabulary of Kafka's wire protocol that every other module shares. */
@NullMarked
package io.tideline.protocol;

import org.jspecify.annotations.NullMarked;
