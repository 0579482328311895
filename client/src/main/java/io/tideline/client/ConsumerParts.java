package io.tideline.client;

/** What the classes of one consumer share. */
record ConsumerParts(
        Loop loop,
        ConsumerSettings settings,
        RebalanceListener listener,
        Cursors cursors,
        Ownership ownership,
        Mailbox mailbox,
        Metadata metadata,
        Counts counts) {}
