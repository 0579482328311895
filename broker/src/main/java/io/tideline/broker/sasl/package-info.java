/** The node's side of SASL: SCRAM and PLAIN, both against salted credentials. */
@NullMarked
package io.tideline.broker.sasl;

import org.jspecify.annotations.NullMarked;
