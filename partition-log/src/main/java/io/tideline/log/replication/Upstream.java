package io.tideline.log.replication;

import io.tideline.log.store.LogStore;
import io.tideline.protocol.PartitionId;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A follower node's end of its connection to one leader node, shared by all the partitions that node leads. */
public final class Upstream {
    /** The most that a leader may have sent and this node not yet made room for, give or take one batch. */
    private static final int WINDOW_BYTES = 4 << 20;

    private final LogStore store;
    private final Map<PartitionId, Follower> followers = new LinkedHashMap<>();
    private @Nullable Link<ToLeader> link;
    private int ungrantedBytes;

    Upstream(LogStore store) {
        this.store = store;
    }

    public void onConnected(Link<ToLeader> connected) {
        link = connected;
        ungrantedBytes = 0;
        connected.send(new ToLeader.Grant(WINDOW_BYTES));
        followers.values().forEach(Follower::subscribe);
    }

    public void onDisconnected() {
        link = null;
        followers.values().forEach(Follower::abandonAttempt);
    }

    /**
     * Takes a message from the current connection. Its bytes are copied, and remain the caller's.
     *
     * @throws io.tideline.protocol.wire.MalformedException if it makes no sense; the connection should then be closed
     */
    public void receive(ToFollower message) {
        Follower follower = followers.get(message.partition());
        if (follower != null) {
            follower.receive(message);
        }
        if (message instanceof ToFollower.Batches batches) {
            ungrantedBytes += batches.windowBytes();
            if (ungrantedBytes >= WINDOW_BYTES / 4) {
                grantWhenRoom();
            }
        }
    }

    boolean isUnused() {
        return followers.isEmpty();
    }

    void add(Follower follower) {
        followers.put(follower.partition(), follower);
        if (link != null) {
            follower.subscribe();
        }
    }

    void remove(Follower follower) {
        followers.remove(follower.partition());
    }

    void send(ToLeader message) {
        if (link != null) {
            link.send(message);
        }
    }

    private void grantWhenRoom() {
        Link<ToLeader> grantee = link;
        ToLeader.Grant grant = new ToLeader.Grant(ungrantedBytes);
        ungrantedBytes = 0;
        store.whenRoom(() -> {
            if (link == grantee) {
                send(grant);
            }
        });
    }
}
