/** Network namespaces in which real processes can be cut off from each other. */
@NullMarked
package io.tideline.harness.network;

import org.jspecify.annotations.NullMarked;
