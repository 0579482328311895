package io.tideline.client.internal.consumer;

import io.tideline.client.RebalanceListener;
import io.tideline.client.internal.ClientCounters;
import io.tideline.client.internal.ClientLoop;
import io.tideline.client.internal.network.ClientMetadata;

/** What the classes of one consumer share. */
record ConsumerContext(
        ClientLoop loop,
        ConsumerSettings settings,
        RebalanceListener listener,
        FetchCursors cursors,
        PartitionOwnership ownership,
        PollEventQueue pollEvents,
        ClientMetadata metadata,
        ClientCounters counters) {}
