/** Writes the settings, keys and certificates of a cluster on real hosts. Nothing here uses the network. */
@NullMarked
package io.tideline.cli.deployment;

import org.jspecify.annotations.NullMarked;
