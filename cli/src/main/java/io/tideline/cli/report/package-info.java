/** Tables for people and JSON for scripts. */
@NullMarked
package io.tideline.cli.report;

import org.jspecify.annotations.NullMarked;
