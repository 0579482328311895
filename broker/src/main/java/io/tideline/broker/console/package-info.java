/** The pages that every node serves about the whole cluster. They block, and so run on workers. What they read or change
 * beyond the metadata goes through Kafka's APIs, behind the same guards as a client's requests. */
@NullMarked
package io.tideline.broker.console;

import org.jspecify.annotations.NullMarked;
