/** Reads client files, and collects the options of a client's connections. */
@NullMarked
package io.tideline.client.internal.config;

import org.jspecify.annotations.NullMarked;
