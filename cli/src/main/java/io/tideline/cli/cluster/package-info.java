/** Commands about a whole cluster, and the supervision of one on this machine. */
@NullMarked
package io.tideline.cli.cluster;

import org.jspecify.annotations.NullMarked;
