/** What changes in the metadata mean to an operator, in sentences that give the cause. */
@NullMarked
package io.tideline.broker.event;

import org.jspecify.annotations.NullMarked;
