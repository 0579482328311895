package io.tideline.history;

import java.util.OptionalLong;

/** A record that a consumer was given, and the offset of the one before unless it had just been moved. */
record Read<V>(String consumer, Entry<V> entry, OptionalLong previousOffset) {}
