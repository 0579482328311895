package io.tideline.client.internal;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What the producers and consumers of one client share, besides its settings.
 *
 * @param tracing null without a tracer
 * @param onClosed told by each that has closed
 */
public record ClientContext(
        ClientCounters counters, @Nullable Tracing tracing, Consumer<ClientComponent> onClosed) {}
