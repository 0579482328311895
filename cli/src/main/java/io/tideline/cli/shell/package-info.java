/** What all commands share: streams, common options, confirmations and failures. */
@NullMarked
package io.tideline.cli.shell;

import org.jspecify.annotations.NullMarked;
