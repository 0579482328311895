/** HTTP: the port, and who may ask for what there. */
@NullMarked
package io.tideline.broker.http;

import org.jspecify.annotations.NullMarked;
