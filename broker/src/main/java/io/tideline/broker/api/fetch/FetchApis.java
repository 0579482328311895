package io.tideline.broker.api.fetch;

import io.tideline.broker.access.GuardedApis;
import io.tideline.broker.api.ApiContext;
import io.tideline.broker.config.HeapBudgets;
import io.tideline.protocol.message.Apis;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;

/** The API that reads records. */
public final class FetchApis {
    private FetchApis() {}

    public static void register(GuardedApis apis, ApiContext node) {
        FetchSessionCache sessions = new FetchSessionCache(
                HeapBudgets.ofThisProcess().fetchSessionBytes(),
                () -> TimeUnit.NANOSECONDS.toMillis(System.nanoTime()),
                new SplittableRandom());
        apis.serve(
                Apis.FETCH,
                new FetchHandler(
                        node.metadata(),
                        node.router(),
                        node.shard(),
                        node.config().maxFetchBytes(),
                        sessions,
                        node.meters()));
    }
}
