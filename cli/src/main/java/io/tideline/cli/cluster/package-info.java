/** {@code tideline cluster start}, which runs and supervises a cluster on this machine. */
@NullMarked
package io.tideline.cli.cluster;

import org.jspecify.annotations.NullMarked;
