package io.tideline.coordinator.group.classic;

import io.tideline.coordinator.group.state.ClassicMemberProfile;
import io.tideline.coordinator.group.state.GroupContext;
import io.tideline.coordinator.runtime.Timers;
import io.tideline.metadata.records.Ids;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Invariant;
import io.tideline.protocol.consumer.ConsumerProtocol;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The members of a classic group, and the pending member ids that clients have been given to join with. */
public final class ClassicMembers {
    /** Keeps a group's record, and the JoinGroup response for its leader, far below the maximum request size. */
    public static final int MAX_BYTES = 8 << 20;

    private static final int MAX_ID_PREFIX_CHARS = 128;
    private static final int PENDING_MEMBER_BYTES = 512;

    private final GroupContext context;
    private final Map<String, ClassicMember> byId = new LinkedHashMap<>();
    private final Map<String, ClassicMember> byInstanceId = new HashMap<>();
    private final Map<String, Timers.Timer> pending = new HashMap<>();

    private long memberBytes;
    private @Nullable Subscribed subscribed;

    private record Subscribed(Optional<Set<String>> topics) {}

    ClassicMembers(GroupContext context) {
        this.context = context;
    }

    /** A copy, in order of joining. */
    List<ClassicMember> all() {
        return List.copyOf(byId.values());
    }

    boolean isEmpty() {
        return byId.isEmpty();
    }

    boolean hasPendingMembers() {
        return !pending.isEmpty();
    }

    boolean allAreJoining() {
        return byId.values().stream().allMatch(ClassicMember::isJoining);
    }

    @Nullable
    ClassicMember get(String memberId) {
        return byId.get(memberId);
    }

    @Nullable
    ClassicMember ofInstance(@Nullable String instanceId) {
        return instanceId == null ? null : byInstanceId.get(instanceId);
    }

    /** Checks that a request comes from a member, and for a static member from its latest process. */
    ErrorCode identify(String memberId, @Nullable String instanceId) {
        ClassicMember member = instanceId == null ? get(memberId) : ofInstance(instanceId);
        if (member == null) {
            return ErrorCode.UNKNOWN_MEMBER_ID;
        }
        if (member.id.equals(memberId)) {
            member.isOnlyLoaded = false;
            return ErrorCode.NONE;
        }
        // FENCED_INSTANCE_ID is fatal to a client, and this may be the very process that replaced the loaded member.
        return member.isOnlyLoaded ? ErrorCode.UNKNOWN_MEMBER_ID : ErrorCode.FENCED_INSTANCE_ID;
    }

    boolean sharesProtocolWith(ClassicMemberProfile newcomer) {
        return !ClassicMemberProfile.sharedProtocols(Stream.concat(Stream.of(newcomer), profiles()))
                .isEmpty();
    }

    /** The shared protocol that most members prefer. */
    String electProtocol() {
        List<String> shared = ClassicMemberProfile.sharedProtocols(profiles());
        Set<String> candidates = new HashSet<>(shared);
        Map<String, Long> votes = profiles()
                .map(profile -> profile.protocols().keySet().stream()
                        .filter(candidates::contains)
                        .findFirst()
                        .orElseThrow())
                .collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
        return Collections.max(shared, Comparator.comparingLong(protocol -> votes.getOrDefault(protocol, 0L)));
    }

    /** {@code replaced} is the member whose place the profile would take, if any. */
    boolean hasRoomFor(ClassicMemberProfile profile, @Nullable ClassicMember replaced) {
        int members = byId.size() + (replaced == null ? 1 : 0);
        long bytes = profile.sizeBytes()
                + byId.values().stream()
                        .filter(member -> member != replaced)
                        .mapToLong(member -> member.profile.sizeBytes())
                        .sum();
        return bytes <= MAX_BYTES
                && (replaced != null || members <= context.config().maxMembers());
    }

    int longestRebalanceMillis() {
        return profiles().mapToInt(ClassicMemberProfile::rebalanceMillis).max().orElse(0);
    }

    /** The topics that any member subscribes to, or empty if they are not known. */
    Optional<Set<String>> topics() {
        if (subscribed == null) {
            subscribed = new Subscribed(readTopics());
        }
        return subscribed.topics();
    }

    /** Recomputes the memory charge. Call it when a member's profile or assignment has changed. */
    void recount() {
        long bytes = byId.values().stream().mapToLong(ClassicMember::sizeBytes).sum();
        charge(bytes - memberBytes);
    }

    /** A member id starts with the instance id or client id, because assignors sort members by it. */
    String newId(ClassicMemberProfile profile) {
        StringBuilder id = new StringBuilder();
        Objects.requireNonNullElse(profile.instanceId(), profile.clientId())
                .codePoints()
                .limit(MAX_ID_PREFIX_CHARS)
                .forEach(id::appendCodePoint);
        return id.append('-').append(Ids.random(context.host().random())).toString();
    }

    /** Issues a member id that is valid for one session timeout. Empty if too many are pending. */
    Optional<String> addPending(ClassicMemberProfile profile) {
        if (pending.size() >= context.config().maxMembers() + 1_000L) {
            return Optional.empty();
        }
        String id = newId(profile);
        Timers.Timer expiry = context.timers().of(() -> removePending(id));
        expiry.setAfter(profile.sessionMillis());
        pending.put(id, expiry);
        context.memory().take(PENDING_MEMBER_BYTES);
        return Optional.of(id);
    }

    boolean isPending(String memberId) {
        return pending.containsKey(memberId);
    }

    /** Returns whether the id was pending. */
    boolean removePending(String memberId) {
        Timers.Timer expiry = pending.remove(memberId);
        if (expiry != null) {
            expiry.cancel();
            context.memory().take(-PENDING_MEMBER_BYTES);
        }
        return expiry != null;
    }

    void add(ClassicMember member) {
        removePending(member.id);
        byId.put(member.id, member);
        charge(member.sizeBytes());
        Optional.ofNullable(member.profile.instanceId()).ifPresent(instance -> byInstanceId.put(instance, member));
    }

    void remove(ClassicMember member, ErrorCode why) {
        Invariant.check(byId.remove(member.id, member), "a member was removed from a group that it is not in");
        charge(-member.sizeBytes());
        Optional.ofNullable(member.profile.instanceId()).ifPresent(byInstanceId::remove);
        member.dismiss(why);
    }

    private void charge(long bytes) {
        context.memory().take(bytes);
        memberBytes += bytes;
        subscribed = null;
    }

    private Optional<Set<String>> readTopics() {
        Set<String> topics = new HashSet<>();
        for (ClassicMember member : byId.values()) {
            Optional<Set<String>> own = member.profile.topics();
            own.ifPresent(topics::addAll);
            if (own.isEmpty() || topics.size() > ConsumerProtocol.MAX_TOPICS) {
                return Optional.empty();
            }
        }
        return Optional.of(topics);
    }

    private Stream<ClassicMemberProfile> profiles() {
        return byId.values().stream().map(member -> member.profile);
    }
}
