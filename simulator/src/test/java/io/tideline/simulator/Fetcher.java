package io.tideline.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.broker.api.fetch.FetchHandler;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.PartitionId;
import io.tideline.protocol.message.FetchRequest;
import io.tideline.protocol.message.FetchRequest.FetchPartition;
import io.tideline.protocol.message.FetchRequest.FetchTopic;
import io.tideline.protocol.message.FetchRequest.ForgottenTopic;
import io.tideline.protocol.message.FetchResponse;
import io.tideline.protocol.message.FetchResponse.FetchableTopicResponse;
import io.tideline.protocol.message.FetchResponse.PartitionData;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A consumer of several partitions, with an incremental fetch session at each node (KIP-227). It names a partition only
 * when its position has changed, and stays with a node until an error or a timeout sends it away. So a session that
 * misses new records leaves it behind for good, which the end of a run checks.
 */
final class Fetcher {
    private static final long REQUEST_TIMEOUT_MILLIS = 1_500;
    private static final int NO_SESSION = 0;
    private static final int FULL_REQUEST = 0;

    private final World world;
    private final boolean readCommitted;
    /** A consumer that names a rack may be served by a follower (KIP-392). */
    private final String rack;

    private final List<FetchPosition> positions = new ArrayList<>();
    private final Map<NodeProcess, Session> sessions = new LinkedHashMap<>();
    private boolean rewinds = true;
    private boolean stopped;

    Fetcher(World world, boolean readCommitted) {
        this.world = world;
        this.readCommitted = readCommitted;
        this.rack = world.chance(30) ? "elsewhere" : "";
        poll();
    }

    void assign(FetchPosition position) {
        positions.add(position);
    }

    void unassign(PartitionId id) {
        positions.removeIf(position -> position.id.equals(id));
    }

    /** From now on it only reads forward. */
    void stopRewinding() {
        rewinds = false;
    }

    void stop() {
        stopped = true;
    }

    /** The partitions of which it has yet to read all that is committed. */
    List<PartitionId> behind() {
        return positions.stream()
                .filter(position -> position.offset() < world.invariants.highWatermark(position.id))
                .map(position -> position.id)
                .toList();
    }

    private void poll() {
        if (stopped) {
            return;
        }
        for (FetchPosition position : positions) {
            if (rewinds && world.chance(2)) {
                position.rewind();
            }
            if (position.node == null || (world.turbulent && world.chance(3))) {
                (!rack.isEmpty() && world.chance(50) ? world.anyNode() : world.nodeFor(position.id))
                        .ifPresent(position::turnTo);
            }
            if (position.node != null) {
                sessions.computeIfAbsent(position.node, Session::new);
            }
        }
        List.copyOf(sessions.values()).forEach(Session::poll);
        world.clock.afterMillis(1 + world.random.nextInt(300), this::poll);
    }

    private final class Session {
        private final NodeProcess node;
        /** What the node has been told of each partition in the session. */
        private Map<FetchPosition, FetchPartition> sent = Map.of();

        private int id = NO_SESSION;
        private int epoch = FULL_REQUEST;
        private boolean inFlight;
        /** Counts up, so that the response to a request that has timed out is not taken for the next one's. */
        private int correlationId;

        private long timeoutAtMillis;

        Session(NodeProcess node) {
            this.node = node;
        }

        void poll() {
            if (inFlight && world.clock.nowMillis() < timeoutAtMillis) {
                return;
            }
            List<FetchPosition> here =
                    positions.stream().filter(position -> position.node == node).toList();
            if (inFlight) {
                inFlight = false;
                epoch = FULL_REQUEST;
                here.forEach(position -> position.node = null);
            } else if (!here.isEmpty()) {
                send(here);
            } else if (node.host.process != node) {
                sessions.remove(node);
            }
        }

        private void send(List<FetchPosition> here) {
            Map<FetchPosition, FetchPartition> before = epoch == FULL_REQUEST ? Map.of() : sent;
            sent = new LinkedHashMap<>();
            here.forEach(position -> sent.put(position, position.toRequest()));
            FetchRequest request = FetchRequest.builder()
                    .sessionId(id)
                    .sessionEpoch(epoch)
                    .isolationLevel(readCommitted ? FetchHandler.READ_COMMITTED : 0)
                    .rackId(rack)
                    .maxWaitMs(world.anyOf(List.of(0, 100, 500)))
                    .minBytes(world.chance(20) ? 2_000 : 1)
                    .maxBytes(world.chance(20) ? 1_000 : 1 << 20)
                    .topics(here.stream()
                            .filter(position -> !sent.get(position).equals(before.get(position)))
                            .map(position -> new FetchTopic("", position.id.topicId(), List.of(sent.get(position))))
                            .toList())
                    .forgottenTopicsData(before.keySet().stream()
                            .filter(position -> !sent.containsKey(position))
                            .map(position ->
                                    new ForgottenTopic("", position.id.topicId(), List.of(position.id.index())))
                            .toList())
                    .build();
            inFlight = true;
            int mine = ++correlationId;
            timeoutAtMillis = world.clock.nowMillis() + REQUEST_TIMEOUT_MILLIS;
            node.handlers.fetch(request, response -> {
                if (inFlight && correlationId == mine && !stopped) {
                    inFlight = false;
                    onResponse(response);
                }
            });
        }

        private void onResponse(FetchResponse response) {
            if (response.errorCode() != ErrorCode.NONE.code()) {
                // It has kept to the session's epochs, so only a session that was evicted can be refused.
                assertThat(ErrorCode.of(response.errorCode())).isEqualTo(ErrorCode.FETCH_SESSION_ID_NOT_FOUND);
            }
            id = response.sessionId();
            epoch = id == NO_SESSION ? FULL_REQUEST : epoch + 1;
            for (FetchableTopicResponse topic : response.responses()) {
                for (PartitionData data : topic.partitions()) {
                    PartitionId answered = new PartitionId(topic.topicId(), data.partitionIndex());
                    FetchPosition position = sent.keySet().stream()
                            .filter(asked -> asked.id.equals(answered))
                            .findAny()
                            .orElseThrow(() -> new AssertionError(
                                    "A Fetch returned " + answered + ", which is not in its session"));
                    if (positions.contains(position) && position.toRequest().equals(sent.get(position))) {
                        position.onResponse(node, data);
                    }
                }
            }
        }
    }
}
