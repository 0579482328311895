package io.tideline.testkit;

import io.tideline.protocol.Endpoint;

/** Where a node itself listens. Clients and other nodes reach it through the {@link Network}. */
record NodeAddresses(Endpoint client, Endpoint peer, Endpoint raft, Endpoint http) {
    static NodeAddresses from(PortAllocator portAllocator) {
        return new NodeAddresses(
                portAllocator.take(), portAllocator.take(), portAllocator.take(), portAllocator.take());
    }
}
