/** The node's data folder, and whose it is. */
@NullMarked
package io.tideline.broker.folder;

import org.jspecify.annotations.NullMarked;
