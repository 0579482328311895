package io.tideline.benchmarks;

import static java.util.stream.Collectors.joining;

import io.tideline.harness.cluster.ClusterSpec;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import picocli.CommandLine.Option;

/** The best set-up of Kafka that we have found for two cores, and the options that suit it to another machine. */
final class KafkaTuning {
    private static final Map<String, String> SETTINGS = Map.of(
            "num.network.threads", "1",
            "num.io.threads", "2",
            // At -1 the kernel sizes a socket's buffers, where Kafka's defaults hold them to 100 KiB or less.
            "socket.send.buffer.bytes", "-1",
            "socket.receive.buffer.bytes", "-1",
            "replica.socket.receive.buffer.bytes", "-1");

    @Option(
            names = "--kafka-jvm",
            split = " ",
            paramLabel = "OPTIONS",
            description = "Replaces the tuned Kafka's JVM options.")
    private List<String> jvmOptions = List.of("-Xms1G", "-Xmx1G", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

    @Option(names = "--kafka-setting", paramLabel = "KEY=VALUE", description = "Sets a key of the tuned Kafka.")
    private Map<String, String> overrides = Map.of();

    List<String> jvmOptions() {
        return jvmOptions;
    }

    ClusterSpec applyTo(ClusterSpec spec) {
        ClusterSpec tuned = spec;
        for (Map.Entry<String, String> setting : settings().entrySet()) {
            tuned = tuned.with(setting.getKey(), setting.getValue());
        }
        return tuned;
    }

    String describe() {
        return Stream.concat(
                        Stream.of(String.join(" ", jvmOptions)),
                        settings().entrySet().stream().map(setting -> setting.getKey() + "=" + setting.getValue()))
                .collect(joining("`, `", "Tuned Kafka has `", "`."));
    }

    private Map<String, String> settings() {
        Map<String, String> all = new TreeMap<>(SETTINGS);
        all.putAll(overrides);
        return all;
    }
}
