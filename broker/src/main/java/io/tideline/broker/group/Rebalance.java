package io.tideline.broker.group;

import java.util.function.Predicate;

/**
 * Why a group's partitions were last shared out anew.
 *
 * @param detail a sentence that names the member or the topic. Clients' text in it is escaped.
 */
public record Rebalance(Cause cause, String detail, long startedMillis) {
    private static final String ABOUT_A_TOPIC = "Topic '";

    /** Comes before a client's own reason, which may name any of its topics. */
    static final String SAYING = ", saying ";

    /** A detail as it is shown to one who may know only of these topics. */
    public static String naming(Predicate<String> topics, String detail) {
        if (detail.startsWith(ABOUT_A_TOPIC)) {
            String topic = detail.substring(ABOUT_A_TOPIC.length(), detail.lastIndexOf('\''));
            return topics.test(topic) ? detail : "A topic that this user may not describe has changed.";
        }
        int reason = detail.indexOf(SAYING);
        return reason < 0 ? detail : detail.substring(0, reason) + ".";
    }

    /** Clients are shown these names, and they are stored. */
    public enum Cause {
        MEMBER_JOINED,
        MEMBER_LEFT,
        /** It sent no heartbeat within its session timeout, or did not do its part within the rebalance timeout. */
        MEMBER_TIMED_OUT,
        SUBSCRIPTION_CHANGED,
        PARTITIONS_ADDED,
        /** A subscribed topic was created or deleted, in a group of the consumer protocol. */
        TOPICS_CHANGED,
        /** A member joined again for a reason of its own. */
        MEMBER_REQUESTED,
        /** The leader's assignment could not be made durable. */
        ASSIGNMENT_NOT_STORED
    }
}
