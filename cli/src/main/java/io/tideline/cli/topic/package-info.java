/** {@code tideline topic}. */
@NullMarked
package io.tideline.cli.topic;

import org.jspecify.annotations.NullMarked;
