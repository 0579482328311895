/** Text for people: in messages, and in the log. */
@NullMarked
package io.tideline.protocol.text;

import org.jspecify.annotations.NullMarked;
