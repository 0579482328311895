/** How the listed voters become a cluster, with no format step. */
@NullMarked
package io.tideline.broker.founding;

import org.jspecify.annotations.NullMarked;
