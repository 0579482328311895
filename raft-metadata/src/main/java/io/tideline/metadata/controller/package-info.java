/** The controller's decisions. Nothing here owns a thread, socket, file, clock or unseeded randomness. */
@NullMarked
package io.tideline.metadata.controller;

import org.jspecify.annotations.NullMarked;
