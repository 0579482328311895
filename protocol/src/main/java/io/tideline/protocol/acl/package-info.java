/** The operations and resource types of ACLs, with Kafka's codes. */
@NullMarked
package io.tideline.protocol.acl;

import org.jspecify.annotations.NullMarked;
