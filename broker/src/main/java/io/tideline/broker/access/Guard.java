package io.tideline.broker.access;

import io.tideline.protocol.Refusal;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import java.util.function.BiFunction;

/**
 * Authorizes the requests of one API: it decides how much of a request reaches the handler, and how much of the
 * response reaches the caller. It runs on the connection's loop.
 */
@FunctionalInterface
public interface Guard<RequestT, ResponseT> {
    AuthorizationResult<RequestT, ResponseT> admit(RequestT request, Rights rights);

    /** Requires a right on the cluster, for an API whose handler has a way of its own to refuse a whole request. */
    static <RequestT, ResponseT> Guard<RequestT, ResponseT> onCluster(
            AclOperation operation, BiFunction<RequestT, Refusal, ResponseT> refuse) {
        Refusal why = Denials.of(operation, ResourceType.CLUSTER);
        return (request, rights) -> AuthorizationResult.onlyIf(
                rights.grantsOnCluster(operation), request, () -> refuse.apply(request, why));
    }
}
