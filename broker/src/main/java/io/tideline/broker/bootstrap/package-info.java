/** How voters find each other, found a cluster, and recover one. */
@NullMarked
package io.tideline.broker.bootstrap;

import org.jspecify.annotations.NullMarked;
