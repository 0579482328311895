/** Connections to nodes, with TLS and SASL, and the lookup of leaders and coordinators. */
@NullMarked
package io.tideline.client.internal.network;

import org.jspecify.annotations.NullMarked;
