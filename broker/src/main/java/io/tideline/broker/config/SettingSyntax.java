package io.tideline.broker.config;

import io.tideline.metadata.topic.AddressCounts;
import io.tideline.metadata.topic.TopicKey;
import io.tideline.metadata.topic.ValueRule;
import io.tideline.protocol.Endpoint;
import java.math.BigInteger;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** How a setting's text becomes its value. The parser refuses text that is invalid or ambiguous. */
record SettingSyntax<T>(SettingType type, Function<SettingAssignment, T> parser) {
    private static final int MAX_LABEL_CHARS = 255;

    static final SettingSyntax<Boolean> BOOLEAN = new SettingSyntax<>(SettingType.BOOLEAN, SettingSyntax::bool);
    static final SettingSyntax<Duration> MILLISECONDS =
            new SettingSyntax<>(SettingType.LONG, given -> Duration.ofMillis(wholeNumber(given, 1, Integer.MAX_VALUE)));
    static final SettingSyntax<String> LABEL = new SettingSyntax<>(SettingType.STRING, SettingSyntax::label);
    static final SettingSyntax<String> CLUSTER_ID = new SettingSyntax<>(SettingType.STRING, SettingSyntax::clusterId);
    static final SettingSyntax<Path> FOLDER = new SettingSyntax<>(SettingType.STRING, SettingSyntax::folder);
    static final SettingSyntax<Path> FILE = new SettingSyntax<>(SettingType.STRING, SettingSyntax::path);
    static final SettingSyntax<String> SECRET = new SettingSyntax<>(SettingType.PASSWORD, SettingAssignment::text);
    static final SettingSyntax<Endpoint> ADDRESS = new SettingSyntax<>(SettingType.STRING, AddressSyntax::address);
    static final SettingSyntax<Endpoint> ADVERTISED =
            new SettingSyntax<>(SettingType.STRING, AddressSyntax::advertised);
    static final SettingSyntax<Map<String, Endpoint>> LISTENERS =
            new SettingSyntax<>(SettingType.STRING, AddressSyntax::listeners);
    static final SettingSyntax<Map<Integer, Endpoint>> VOTERS =
            new SettingSyntax<>(SettingType.LIST, AddressSyntax::voters);

    static final SettingSyntax<Map<String, Integer>> COUNTS_BY_ADDRESS = new SettingSyntax<>(
            SettingType.STRING,
            given -> AddressCounts.parse(given.text())
                    .orElseThrow(
                            () -> given.refuse("write ADDRESS:COUNT with commas between several, and no host names")));

    /** For the default of a topic's setting. The value is text that its rule allows. */
    static SettingSyntax<String> of(TopicKey key) {
        ValueRule rule = key.rule();
        String advice = switch (rule.type()) {
            case INT, LONG -> ", in digits alone";
            case DOUBLE -> " with a decimal point, such as 0.5";
            default -> "";
        };
        return new SettingSyntax<>(SettingType.valueOf(rule.type().name()), given -> {
            String text = given.text().equalsIgnoreCase(key.defaultValue()) ? key.defaultValue() : given.text();
            if (!rule.allows(text)) {
                throw given.refuse("write " + rule.expectation() + advice);
            }
            return text;
        });
    }

    static SettingSyntax<Integer> integer(int min, int max) {
        return new SettingSyntax<>(SettingType.INT, given -> (int) wholeNumber(given, min, max));
    }

    static SettingSyntax<Long> longFrom(long min) {
        return new SettingSyntax<>(SettingType.LONG, given -> wholeNumber(given, min, Long.MAX_VALUE));
    }

    private static long wholeNumber(SettingAssignment given, long min, long max) {
        if (given.text().matches("-?[0-9]{1,19}")) {
            BigInteger number = new BigInteger(given.text());
            if (number.bitLength() < Long.SIZE && number.longValue() >= min && number.longValue() <= max) {
                return number.longValue();
            }
        }
        throw given.refuse("write a whole number from " + min + " to " + max + ", in digits alone");
    }

    private static boolean bool(SettingAssignment given) {
        return switch (given.text().toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw given.refuse("write true or false");
        };
    }

    private static String label(SettingAssignment given) {
        if (given.text().length() > MAX_LABEL_CHARS || given.text().chars().anyMatch(Character::isISOControl)) {
            throw given.refuse("use a name of at most " + MAX_LABEL_CHARS + " printable characters");
        }
        return given.text();
    }

    private static String clusterId(SettingAssignment given) {
        if (!given.text().matches("[\\w-]{22}")) {
            throw given.refuse("use the 22 characters that 'tideline cluster status' shows as the cluster's id");
        }
        return given.text();
    }

    private static Path folder(SettingAssignment given) {
        if (given.text().contains(",")) {
            throw given.refuse("a node has one data folder, so name a single path with no comma in it");
        }
        return path(given);
    }

    private static Path path(SettingAssignment given) {
        String text = given.text();
        if (text.startsWith("~") || text.startsWith("$") || text.contains("${")) {
            throw given.refuse("'~' and variables are not expanded here, so write the path in full");
        }
        try {
            return given.folder().resolve(text);
        } catch (InvalidPathException e) {
            throw given.refuse("the system cannot spell this path, so use a UTF-8 locale or a plainer name");
        }
    }
}
