/** File systems that can lose power. */
@NullMarked
package io.tideline.harness.disk;

import org.jspecify.annotations.NullMarked;
