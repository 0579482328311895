/** How a command reaches a running cluster. */
@NullMarked
package io.tideline.cli.admin;

import org.jspecify.annotations.NullMarked;
