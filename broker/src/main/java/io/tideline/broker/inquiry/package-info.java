/** How any node learns what only another knows, so that each can show the whole cluster. */
@NullMarked
package io.tideline.broker.inquiry;

import org.jspecify.annotations.NullMarked;
