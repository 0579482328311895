/** The file system as storage code sees it, so that a test can put a faulty one in its place. */
@NullMarked
package io.tideline.log.disk;

import org.jspecify.annotations.NullMarked;
