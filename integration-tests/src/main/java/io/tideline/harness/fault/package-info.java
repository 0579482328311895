/** Faults on real processes, disks and links, and a run that mixes them under load. */
@NullMarked
package io.tideline.harness.fault;

import org.jspecify.annotations.NullMarked;
