package io.tideline.broker.group;

import io.tideline.protocol.message.JoinGroupRequest;

/** A JoinGroup request, with what its connection says of the client. */
public record Join(JoinGroupRequest request, int version, String clientId, String clientHost) {}
