/** The APIs for settings. */
@NullMarked
package io.tideline.broker.api.config;

import org.jspecify.annotations.NullMarked;
