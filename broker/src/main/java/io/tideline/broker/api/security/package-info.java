/** The APIs for ACLs, users and quotas. */
@NullMarked
package io.tideline.broker.api.security;

import org.jspecify.annotations.NullMarked;
