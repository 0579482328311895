package io.tideline.coordinator.group.classic;

import io.tideline.protocol.message.JoinGroupRequest;

/** A JoinGroup request, with what its connection says of the client. */
public record JoinRequest(JoinGroupRequest request, int version, String clientId, String clientHost) {}
