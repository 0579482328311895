/** The cryptography of SCRAM (RFC 5802), which nodes and clients share. */
@NullMarked
package io.tideline.protocol.scram;

import org.jspecify.annotations.NullMarked;
