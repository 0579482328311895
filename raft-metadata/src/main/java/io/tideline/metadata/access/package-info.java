/** What the metadata says about clients: their credentials, what they may do, and how fast. */
@NullMarked
package io.tideline.metadata.access;

import org.jspecify.annotations.NullMarked;
