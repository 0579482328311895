/** Runs one node as the whole of a process. */
@NullMarked
package io.tideline.cli.server;

import org.jspecify.annotations.NullMarked;
