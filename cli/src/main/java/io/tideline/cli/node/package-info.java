/** Commands that show a cluster's nodes and change what they are meant for. */
@NullMarked
package io.tideline.cli.node;

import org.jspecify.annotations.NullMarked;
