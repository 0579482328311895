/** Topic names, settings, and what callers ask and are told about them. */
@NullMarked
package io.tideline.metadata.topic;

import org.jspecify.annotations.NullMarked;
