package io.tideline.broker.config;

import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What becomes of the keys of Kafka's that are not settings here.  */
final class KafkaKeys {
    /** Those that {@link KafkaLayout} turns into settings. */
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
        /** It is Kafka's, and either tuning or a request for what Tideline does anyway. */
        NO_EFFECT,
        /** It is a client's or another vendor's. */
        FOREIGN
    }

    private static final Pattern FOR_ONE_LISTENER =
            Pattern.compile("listener\\.name\\.(?<listener>[\\w-]+)\\.(?<key>.+)");

    /** A key that holds for one listener alone. */
    record Scoped(String listener, String key) {
        static Optional<Scoped> of(String fullKey) {
            Matcher parts = FOR_ONE_LISTENER.matcher(fullKey);
            return parts.matches()
                    ? Optional.of(new Scoped(parts.group("listener").toUpperCase(Locale.ROOT), parts.group("key")))
                    : Optional.empty();
        }
    }

    private KafkaKeys() {}

    /** Throws if the assignment has no effect here though it ought to. */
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
            ForeignKeys.requireNoSlip(given);
            return Use.NO_EFFECT;
        }
        ForeignKeys.requireHarmless(given);
        return Use.FOREIGN;
    }

    /** For one that is not a setting here. {@code given} is what the node's file says of it. */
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

    /** A file that spells it out asks for no more than one that leaves it out. */
    private static boolean isKafkasDefault(String key, String text) {
        return KafkaCatalog.named(key)
                .filter(known -> text.replace(" ", "").equalsIgnoreCase(known.defaultValue()))
                .isPresent();
    }
}
