/** Leaders and followers. Nothing here owns a thread, socket, file or clock. */
@NullMarked
package io.tideline.log.replication;

import org.jspecify.annotations.NullMarked;
