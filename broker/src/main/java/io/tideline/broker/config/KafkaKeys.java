package io.tideline.broker.config;

import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Decides whether a key of Kafka's that is not a setting here is translated, ignored or refused. */
final class KafkaKeys {
    /** The keys that {@link KafkaLayout} translates into settings. */
    static final Set<String> TRANSLATED = Set.of(
            "broker.id",
            "log.dir",
            "process.roles",
            "controller.listener.names",
            "controller.quorum.bootstrap.servers",
            "inter.broker.listener.name",
            "security.inter.broker.protocol",
            "ssl.keystore.location",
            "ssl.keystore.type",
            "ssl.truststore.location",
            "ssl.truststore.type");

    enum Use {
        SETTING,
        /** A key of Kafka's that is only tuning, or that asks for what Tideline does anyway. */
        NO_EFFECT,
        /** A key of a client or of another vendor. */
        FOREIGN
    }

    private static final Pattern FOR_ONE_LISTENER =
            Pattern.compile("listener\\.name\\.(?<listener>[\\w-]+)\\.(?<key>.+)");

    /** A key that applies to one listener only. */
    record Scoped(String listener, String key) {
        static Optional<Scoped> of(String fullKey) {
            Matcher parts = FOR_ONE_LISTENER.matcher(fullKey);
            return parts.matches()
                    ? Optional.of(new Scoped(parts.group("listener").toUpperCase(Locale.ROOT), parts.group("key")))
                    : Optional.empty();
        }
    }

    private KafkaKeys() {}

    /** Throws if ignoring the assignment would change what the operator has asked for. */
    static Use useOf(SettingAssignment given) {
        String key = unscoped(given.key());
        if (given.text().isEmpty() && mayBeEmpty(key)) {
            return Use.NO_EFFECT;
        }
        if (Settings.defines(key) || TRANSLATED.contains(key)) {
            if (!key.equals(given.key())
                    && !key.startsWith("ssl.")
                    && !key.equals(SecuritySettings.MECHANISMS.name())) {
                throw given.refuse("it cannot differ between listeners, so write '" + key + "'");
            }
            return Use.SETTING;
        }
        Optional<KafkaRefusal> refusal = KafkaRefusal.covering(key);
        if (refusal.isPresent() && !refusal.get().takes(given.text()) && !isKafkasDefault(key, given.text())) {
            throw given.refuse(refusal.get().otherwise());
        }
        if (refusal.isPresent() || KafkaTuning.covering(key).isPresent()) {
            ForeignKeys.requireNoTypo(given);
            return Use.NO_EFFECT;
        }
        ForeignKeys.requireHarmless(given);
        return Use.FOREIGN;
    }

    /** Describes a key that is not a setting here. {@code given} is its assignment in the node's file, if any. */
    static DescribedSetting describe(KafkaCatalog.Entry key, @Nullable SettingAssignment given, SettingValues values) {
        Optional<KafkaRefusal> refusal = KafkaRefusal.covering(key.name());
        String byDefault = refusal.filter(
                        one -> !one.harmless().isEmpty() && !one.takes(String.valueOf(key.defaultValue())))
                .map(one -> one.harmless().get(0))
                .or(() -> KafkaLayout.valueOf(key.name(), values))
                .orElse(key.defaultValue());
        String doc = refusal.map(one -> "It cannot be changed: " + one.otherwise() + ".")
                .or(() -> KafkaTuning.covering(key.name()).map(tuning -> "No effect. " + tuning.reason()))
                .orElse("It is read as one of Tideline's settings.");
        boolean isSecret = key.type() == SettingType.PASSWORD;
        return new DescribedSetting(
                key.name(),
                isSecret
                        ? null
                        : given == null
                                        || refusal.filter(one -> !one.takes(given.text()))
                                                .isPresent()
                                ? byDefault
                                : given.text(),
                byDefault,
                given != null,
                key.type(),
                doc);
    }

    static String unscoped(String key) {
        return Scoped.of(key).map(Scoped::key).orElse(key);
    }

    static boolean mayBeEmpty(String key) {
        return isKafkasDefault(unscoped(key), "");
    }

    /** Spelling out Kafka's default asks for no more than leaving the key out. */
    private static boolean isKafkasDefault(String key, String text) {
        return KafkaCatalog.named(key)
                .filter(known -> text.replace(" ", "").equalsIgnoreCase(known.defaultValue()))
                .isPresent();
    }
}
