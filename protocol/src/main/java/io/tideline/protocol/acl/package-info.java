/** What ACLs are made of, under Kafka's numbers. */
@NullMarked
package io.tideline.protocol.acl;

import org.jspecify.annotations.NullMarked;
