/**
 * Decides what the nodes say in a test's log. It is no API: it is public for the classes that the published jar carries.
 */
@NullMarked
package io.tideline.testkit.logging;

import org.jspecify.annotations.NullMarked;
