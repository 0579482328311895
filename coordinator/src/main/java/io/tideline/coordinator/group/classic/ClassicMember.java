package io.tideline.coordinator.group.classic;

import io.tideline.coordinator.group.state.ClassicMemberProfile;
import io.tideline.coordinator.group.state.GroupErrorResponses;
import io.tideline.coordinator.group.state.GroupGeneration;
import io.tideline.coordinator.runtime.Timers;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.message.JoinGroupResponse;
import io.tideline.protocol.message.JoinGroupResponse.JoinGroupResponseMember;
import io.tideline.protocol.message.SyncGroupResponse;
import io.tideline.protocol.text.UserText;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A member of a classic group, with its waiting JoinGroup or SyncGroup request. */
final class ClassicMember {
    static final ByteBuffer NO_BYTES = ByteBuffer.allocate(0);

    final String id;
    ClassicMemberProfile profile;
    ByteBuffer assignment = NO_BYTES;

    /** Loaded from the log and not heard from since, so a newer process may have replaced it. */
    boolean isOnlyLoaded;

    private final Timers.Timer session;
    private @Nullable Consumer<JoinGroupResponse> joining;
    private @Nullable Consumer<SyncGroupResponse> syncing;

    ClassicMember(String id, ClassicMemberProfile profile, Timers timers, Consumer<ClassicMember> onSessionExpired) {
        this.id = id;
        this.profile = profile;
        this.session = timers.of(() -> onSessionExpired.accept(this));
        restartSession();
    }

    /**
     * Restarts the session timeout. It does not run while a request waits, since the member cannot send heartbeats
     * then.
     */
    void restartSession() {
        if (joining == null && syncing == null) {
            session.setAfter(profile.sessionMillis());
        } else {
            session.cancel();
        }
    }

    long sizeBytes() {
        return profile.sizeBytes() + assignment.remaining();
    }

    boolean leads(GroupGeneration generation) {
        return id.equals(generation.leader());
    }

    ByteBuffer metadataIn(GroupGeneration generation) {
        return profile.metadata(Objects.requireNonNull(generation.protocol()));
    }

    /** The JoinGroup response. The leader gets every member's metadata, from which it makes the assignment. */
    JoinGroupResponse.Builder joined(GroupGeneration generation, ClassicMembers members) {
        List<ClassicMember> shown = leads(generation) ? members.all() : List.of();
        return JoinGroupResponse.builder()
                .generationId(generation.number())
                .protocolType(generation.protocolType())
                .protocolName(generation.protocol())
                .leader(Objects.requireNonNull(generation.leader()))
                .memberId(id)
                .members(shown.stream()
                        .map(one -> new JoinGroupResponseMember(
                                one.id, one.profile.instanceId(), one.metadataIn(generation)))
                        .toList());
    }

    SyncGroupResponse synced(GroupGeneration generation) {
        return SyncGroupResponse.builder()
                .protocolType(generation.protocolType())
                .protocolName(generation.protocol())
                .assignment(assignment)
                .build();
    }

    boolean isJoining() {
        return joining != null;
    }

    void awaitJoin(Consumer<JoinGroupResponse> reply) {
        answerJoin(GroupErrorResponses.toJoin(ErrorCode.REBALANCE_IN_PROGRESS, id));
        joining = reply;
        restartSession();
    }

    void awaitSync(Consumer<SyncGroupResponse> reply) {
        answerSync(GroupErrorResponses.toSync(ErrorCode.REBALANCE_IN_PROGRESS));
        syncing = reply;
        restartSession();
    }

    /** Does nothing unless a JoinGroup is waiting. */
    void answerJoin(JoinGroupResponse response) {
        Consumer<JoinGroupResponse> reply = joining;
        if (reply != null) {
            joining = null;
            restartSession();
            reply.accept(response);
        }
    }

    /** Does nothing unless a SyncGroup is waiting. */
    void answerSync(SyncGroupResponse response) {
        Consumer<SyncGroupResponse> reply = syncing;
        if (reply != null) {
            syncing = null;
            restartSession();
            reply.accept(response);
        }
    }

    /** Fails whichever request is waiting. */
    void release(ErrorCode why) {
        answerJoin(GroupErrorResponses.toJoin(why, id));
        answerSync(GroupErrorResponses.toSync(why));
    }

    void dismiss(ErrorCode why) {
        release(why);
        session.cancel();
    }

    @Override
    public String toString() {
        return "Member " + UserText.quote(id);
    }
}
