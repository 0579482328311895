package io.tideline.coordinator.group.classic;

import io.tideline.protocol.message.JoinGroupRequest;

/** A JoinGroup request, with its version and the client's id and host. */
public record JoinRequest(JoinGroupRequest request, int version, String clientId, String clientHost) {}
