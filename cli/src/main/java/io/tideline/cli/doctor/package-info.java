/** The command that finds out why a cluster cannot be reached. */
@NullMarked
package io.tideline.cli.doctor;

import org.jspecify.annotations.NullMarked;
