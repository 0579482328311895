/** Metadata, DescribeTopicPartitions and FindCoordinator. */
@NullMarked
package io.tideline.broker.api.metadata;

import org.jspecify.annotations.NullMarked;
