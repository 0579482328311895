/** The commands for rights. */
@NullMarked
package io.tideline.cli.acl;

import org.jspecify.annotations.NullMarked;
