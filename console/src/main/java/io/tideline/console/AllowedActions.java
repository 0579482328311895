package io.tideline.console;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.broker.access.Rights;
import io.tideline.metadata.access.Operation;
import io.tideline.metadata.access.ResourceType;
import io.tideline.metadata.image.InternalTopic;
import io.tideline.metadata.image.Topic;

/** What a user may do, by the ACLs that the APIs will ask for. Pages offer nothing else. */
record AllowedActions(Rights rights) {

    boolean creating() {
        return rights.allowsOnCluster(Operation.CREATE) || rights.allowsOnSomeTopic(Operation.CREATE);
    }

    boolean reading(Topic topic) {
        return rights.allows(Operation.READ, ResourceType.TOPIC, topic.name());
    }

    boolean sending(Topic topic) {
        return InternalTopic.checkWrite(topic.name()).isEmpty()
                && rights.allows(Operation.WRITE, ResourceType.TOPIC, topic.name());
    }

    boolean editing(Topic topic) {
        return rights.allows(Operation.ALTER_CONFIGS, ResourceType.TOPIC, topic.name());
    }

    boolean electing() {
        return rights.allowsOnCluster(Operation.ALTER);
    }

    boolean resetting(String group, Topic topic) {
        return rights.allows(Operation.READ, ResourceType.GROUP, group) && reading(topic);
    }

    boolean aborting(String transactionalId) {
        return rights.allows(Operation.WRITE, ResourceType.TRANSACTIONAL_ID, transactionalId);
    }

    void requireReading(Topic topic) {
        require(reading(topic), "read this topic", "Read on it");
    }

    /** {@code deed} follows "allows you to", and {@code right} follows "That takes". */
    static void require(boolean isOffered, String deed, String right) {
        if (!isOffered) {
            throw new ProblemException(
                    HttpResponseStatus.FORBIDDEN, "No ACL allows you to %s. That takes %s.".formatted(deed, right));
        }
    }
}
