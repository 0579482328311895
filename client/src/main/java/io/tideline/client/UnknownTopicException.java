package io.tideline.client;

/** The cluster has no such topic, or the topic no such partition. The message suggests a near name if there is one. */
public final class UnknownTopicException extends TidelineException {
    private static final long serialVersionUID = 1L;

    private final String topic;

    /** A failure for this topic, with this message. */
    public UnknownTopicException(String topic, String message) {
        super(message);
        this.topic = topic;
    }

    /** The name that was asked for. */
    public String topic() {
        return topic;
    }
}
