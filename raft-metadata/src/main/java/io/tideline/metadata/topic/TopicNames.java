package io.tideline.metadata.topic;

import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.Refusal;
import io.tideline.protocol.text.UserText;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which names a topic may have. They are the ones Kafka allows, and each is safe as the name of a folder. */
public final class TopicNames {
    public static final int MAX_CHARS = 249;
    private static final Pattern ILLEGAL = Pattern.compile("[^a-zA-Z0-9._-]");

    private TopicNames() {}

    public static Optional<Refusal> check(String name) {
        if (name.isEmpty()) {
            return refuse("A topic name cannot be empty.");
        }
        if (name.equals(".") || name.equals("..")) {
            return refuse("A topic cannot be named '" + name + "'. Choose another name.");
        }
        if (name.length() > MAX_CHARS) {
            return refuse("Topic name %s has %s characters. Use at most %s."
                    .formatted(UserText.quote(name), name.length(), MAX_CHARS));
        }
        Matcher illegal = ILLEGAL.matcher(name);
        if (illegal.find()) {
            return refuse("Topic name %s contains %s. Use only ASCII letters, digits, '.', '_' and '-'."
                    .formatted(UserText.quote(name), UserText.quote(illegal.group())));
        }
        return Optional.empty();
    }

    /** Names with the same key cannot both exist, because metric names do not tell '.' from '_'. */
    public static String collisionKey(String name) {
        return name.replace('.', '_');
    }

    private static Optional<Refusal> refuse(String message) {
        return Optional.of(new Refusal(ErrorCode.INVALID_TOPIC_EXCEPTION, message));
    }
}
