package io.tideline.log.replication;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;

/** Gathers all that one turn of the loop has for the controller into one message for each node epoch. */
final class ControllerOutbox<T> {
    private final Executor loop;
    private final BiConsumer<Long, List<T>> send;
    private final Map<Long, List<T>> unsentByNodeEpoch = new LinkedHashMap<>();

    ControllerOutbox(Executor loop, BiConsumer<Long, List<T>> send) {
        this.loop = loop;
        this.send = send;
    }

    void add(long ownNodeEpoch, T item) {
        if (unsentByNodeEpoch.isEmpty()) {
            loop.execute(() -> {
                unsentByNodeEpoch.forEach(send);
                unsentByNodeEpoch.clear();
            });
        }
        unsentByNodeEpoch
                .computeIfAbsent(ownNodeEpoch, epoch -> new ArrayList<>())
                .add(item);
    }
}
