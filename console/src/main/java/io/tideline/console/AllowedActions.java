package io.tideline.console;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.broker.access.Rights;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;
import io.tideline.protocol.acl.AclOperation;
import io.tideline.protocol.acl.ResourceType;

/** The actions that a user's ACLs allow. Pages offer no others. */
record AllowedActions(Rights rights) {

    boolean creating() {
        return rights.allowsOnCluster(AclOperation.CREATE) || rights.allowsOnSomeTopic(AclOperation.CREATE);
    }

    boolean reading(Topic topic) {
        return rights.allows(AclOperation.READ, ResourceType.TOPIC, topic.name());
    }

    boolean sending(Topic topic) {
        return InternalTopic.checkWrite(topic.name()).isEmpty()
                && rights.allows(AclOperation.WRITE, ResourceType.TOPIC, topic.name());
    }

    boolean editing(Topic topic) {
        return rights.allows(AclOperation.ALTER_CONFIGS, ResourceType.TOPIC, topic.name());
    }

    boolean electing() {
        return rights.allowsOnCluster(AclOperation.ALTER);
    }

    boolean resetting(String group, Topic topic) {
        return rights.allows(AclOperation.READ, ResourceType.GROUP, group) && reading(topic);
    }

    boolean aborting(String transactionalId) {
        return rights.allows(AclOperation.WRITE, ResourceType.TRANSACTIONAL_ID, transactionalId);
    }

    void requireReading(Topic topic) {
        require(reading(topic), "read this topic", "Read on it");
    }

    /** In the message, {@code action} follows "allows you to", and {@code right} follows "That takes". */
    static void require(boolean isOffered, String action, String right) {
        if (!isOffered) {
            throw new ProblemException(
                    HttpResponseStatus.FORBIDDEN, "No ACL allows you to %s. That takes %s.".formatted(action, right));
        }
    }
}
