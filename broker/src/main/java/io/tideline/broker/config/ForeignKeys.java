package io.tideline.broker.config;

import io.tideline.broker.startup.StartupException;
import io.tideline.metadata.topic.TopicKey;
import io.tideline.protocol.text.Spelling;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Tells a key that is meant for another program from one that was meant for the node and is misspelt. */
final class ForeignKeys {
    /** Keys of Kafka's clients, and of older brokers, that would otherwise be taken for typos. */
    private static final Pattern KNOWN = Pattern.compile(String.join(
            "|",
            "acks|retries|port|(advertised\\.)?host\\.name|advertised\\.port|(client|group|group\\.instance|transactional)\\.id|client\\.rack",
            "(session|transaction|delivery|default\\.api|bootstrap\\.resolve)\\.timeout\\.ms|(heartbeat|auto\\.commit|max\\.poll)\\.interval\\.ms",
            "fetch\\.(min\\.bytes|max\\.wait\\.ms)|(receive|send)\\.buffer\\.bytes|(retry|reconnect)\\.backoff(\\.max)?\\.ms",
            "metadata\\.max\\.(age|idle)\\.ms|max\\.(request\\.size|partition\\.fetch\\.bytes)|allow\\.auto\\.create\\.topics",
            "group\\.(protocol|remote\\.assignor)|log\\.message\\.(format\\.version|downconversion\\.enable)|inter\\.broker\\.protocol\\.version",
            "(confluent|aiven|redpanda|strimzi|automq|cruise\\.control|rsm\\.config|rlmm\\.config)\\..*"));

    private static final Pattern SECURITY = Pattern.compile(
            "ssl|tls|sasl|secur|auth(?!or\\b)|\\bacls?\\b|rbac|ldap|kerberos|jaas|principal|super|password|secret|credential|token|encrypt|keystore|truststore|audit");

    private ForeignKeys() {}

    /**
     * Checks a key that is neither Tideline's nor a Kafka broker's. Its value stays out of messages, since it may be a
     * password.
     */
    static void requireHarmless(SettingAssignment given) {
        String key = given.key();
        boolean isKnown = KNOWN.matcher(key).matches();
        Optional<String> meant = isKnown ? Optional.empty() : meantBy(key);
        if (meant.isPresent()) {
            throw misspelt(given, meant.get());
        }
        if (SECURITY.matcher(key.toLowerCase(Locale.ROOT)).find()) {
            throw unknown(given, "it seems to concern security and would have no effect, so remove it");
        }
        // Such as the User of User:admin, on a line that was meant to continue the one before.
        if (!isKnown && !key.contains(".")) {
            throw unknown(given, "remove it, or end the line before it with a backslash if it continues that");
        }
    }

    /**
     * Checks a key that has a prefix of Kafka's. Older Kafka releases had more keys, so only a near miss of a setting
     * is a typo.
     */
    static void requireNoTypo(SettingAssignment given) {
        if (KafkaCatalog.named(given.key()).isPresent()) {
            return;
        }
        Optional<String> meant =
                meantBy(given.key()).filter(name -> Settings.defines(name) && Spelling.edits(given.key(), name) <= 2);
        if (meant.isPresent()) {
            throw misspelt(given, meant.get());
        }
    }

    private static StartupException misspelt(SettingAssignment given, String meant) {
        return unknown(given, "write '" + meant + "' if you meant that, or remove it");
    }

    private static Optional<String> meantBy(String key) {
        return TopicKey.named(key)
                .map(TopicKey::nodeName)
                .or(() -> Spelling.nearest(
                        key,
                        Stream.concat(
                                        Settings.all().stream().map(Setting::name),
                                        KafkaCatalog.all().stream().map(KafkaCatalog.Entry::name))
                                .toList()));
    }

    private static StartupException unknown(SettingAssignment given, String fix) {
        return new StartupException("There is no setting '%s' (%s): %s.".formatted(given.key(), given.origin(), fix));
    }
}
