package io.tideline.broker.api.produce;

import io.tideline.broker.access.GuardedApis;
import io.tideline.broker.api.ApiContext;
import io.tideline.protocol.message.Apis;

/** The API that writes records. */
public final class ProduceApis {
    private ProduceApis() {}

    public static void register(GuardedApis apis, ApiContext node, CodecThreads codecs) {
        apis.serve(
                Apis.PRODUCE,
                new ProduceHandler(
                        node.metadata(), node.router(), node.shard(), node.transactions(), codecs, node.meters()));
    }
}
