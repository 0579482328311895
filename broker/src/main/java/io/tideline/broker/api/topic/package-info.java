/** The APIs that create, grow and delete topics. */
@NullMarked
package io.tideline.broker.api.topic;

import org.jspecify.annotations.NullMarked;
