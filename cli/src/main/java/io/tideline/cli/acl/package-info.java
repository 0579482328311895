/** {@code tideline acl}. */
@NullMarked
package io.tideline.cli.acl;

import org.jspecify.annotations.NullMarked;
