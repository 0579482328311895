package io.tideline.broker.access;

import static io.tideline.protocol.acl.ResourceType.GROUP;
import static io.tideline.protocol.acl.ResourceType.TOPIC;
import static io.tideline.protocol.acl.ResourceType.TRANSACTIONAL_ID;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;
import java.util.Locale;

/** The errors for failed authorization. They name no resource, so that they do not reveal whether it exists. */
public final class Denials {
    private Denials() {}

    public static Refusal of(AclOperation operation, ResourceType type) {
        ErrorCode error = switch (type) {
            case TOPIC -> ErrorCode.TOPIC_AUTHORIZATION_FAILED;
            case GROUP -> ErrorCode.GROUP_AUTHORIZATION_FAILED;
            case CLUSTER -> ErrorCode.CLUSTER_AUTHORIZATION_FAILED;
            case TRANSACTIONAL_ID -> ErrorCode.TRANSACTIONAL_ID_AUTHORIZATION_FAILED;
        };
        return new Refusal(error, message(operation, type));
    }

    public static String message(AclOperation operation, ResourceType type) {
        return "This user is not allowed " + operation + " on the "
                + type.name().toLowerCase(Locale.ROOT).replace('_', ' ') + ". Ask an administrator for an ACL.";
    }
}
