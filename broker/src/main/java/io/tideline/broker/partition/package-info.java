/** Connects the node's logs and replicas to threads, to the cluster's metadata and to the API handlers. */
@NullMarked
package io.tideline.broker.partition;

import org.jspecify.annotations.NullMarked;
