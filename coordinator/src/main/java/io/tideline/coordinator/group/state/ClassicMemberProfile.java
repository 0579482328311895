package io.tideline.coordinator.group.state;

import io.tideline.protocol.consumer.ConsumerProtocol;
import io.tideline.protocol.message.JoinGroupRequest;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a member of a classic group sent in its last JoinGroup.
 *
 * @param instanceId null unless the member is static
 * @param protocols its metadata for each protocol that it supports, in order of preference
 */
public record ClassicMemberProfile(
        @Nullable String instanceId,
        String clientId,
        String clientHost,
        int sessionMillis,
        int rebalanceMillis,
        Map<String, ByteBuffer> protocols) {
    public static ClassicMemberProfile of(JoinGroupRequest request, String clientId, String clientHost) {
        Map<String, ByteBuffer> protocols = new LinkedHashMap<>();
        request.protocols().forEach(protocol -> protocols.putIfAbsent(protocol.name(), protocol.metadata()));
        int rebalanceMillis =
                request.rebalanceTimeoutMs() < 0 ? request.sessionTimeoutMs() : request.rebalanceTimeoutMs();
        return new ClassicMemberProfile(
                request.groupInstanceId(),
                clientId,
                clientHost,
                request.sessionTimeoutMs(),
                rebalanceMillis,
                protocols);
    }

    /** The protocols that every profile supports, in the first one's order of preference. */
    public static List<String> sharedProtocols(Stream<ClassicMemberProfile> profiles) {
        Iterator<ClassicMemberProfile> each = profiles.iterator();
        List<String> shared =
                new ArrayList<>(each.hasNext() ? each.next().protocols().keySet() : Set.of());
        each.forEachRemaining(profile -> shared.retainAll(profile.protocols().keySet()));
        return shared;
    }

    /** A member that rejoins keeps its original instance id, or lack of one. */
    public ClassicMemberProfile withInstanceId(@Nullable String id) {
        return new ClassicMemberProfile(id, clientId, clientHost, sessionMillis, rebalanceMillis, protocols);
    }

    public ByteBuffer metadata(String protocol) {
        return Objects.requireNonNull(protocols.get(protocol));
    }

    /**
     * The subscribed topics under its preferred protocol, or empty if that metadata is not a consumer's subscription.
     */
    public Optional<Set<String>> topics() {
        return ConsumerProtocol.topicsOf(protocols.values().iterator().next());
    }

    /** Its approximate size on the heap. */
    public long sizeBytes() {
        long bytes = 512L + clientId.length() + (instanceId == null ? 0L : instanceId.length());
        for (Map.Entry<String, ByteBuffer> protocol : protocols.entrySet()) {
            bytes += 128L + protocol.getKey().length() + protocol.getValue().remaining();
        }
        return bytes;
    }
}
