package io.tideline.broker.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.broker.control.session.CallSamples;
import io.tideline.broker.replication.FrameSamples;
import io.tideline.coordinator.golden.Samples;
import io.tideline.coordinator.group.GroupSamples;
import io.tideline.coordinator.transaction.TransactionSamples;
import io.tideline.protocol.version.ClusterVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds all that one node writes for another to the bytes that are kept for each cluster version. See their README. */
class GoldenBytesTest {
    private static final Path GOLDEN = Path.of("src/test/resources/golden");

    /** The versions whose files are never written again, as a release has them. */
    private static final Set<ClusterVersion> RELEASED = Set.of(ClusterVersion.V1);

    private static final Map<String, BiConsumer<ClusterVersion, Samples>> FORMATS = new TreeMap<>(Map.of(
            "metadata", SchemaSamples::ofMetadata,
            "metadata-words", WordSamples::of,
            "peer-link", SchemaSamples::ofPeerLink,
            "replication", FrameSamples::of,
            "forwarded-calls", CallSamples::of,
            "groups", GroupSamples::of,
            "transactions", TransactionSamples::of));

    static Stream<Arguments> formats() {
        return Stream.of(ClusterVersion.values())
                .filter(version -> version.isAtLeast(ClusterVersion.OLDEST))
                .flatMap(version -> FORMATS.keySet().stream().map(format -> Arguments.of(version, format)));
    }

    @ParameterizedTest
    @MethodSource("formats")
    void isWrittenAsTheNodesOfThatVersionReadIt(ClusterVersion version, String format) throws IOException {
        Samples samples = new Samples();
        FORMATS.get(format).accept(version, samples);
        Path file = GOLDEN.resolve("version-" + version.level()).resolve(format + ".txt");
        if (Boolean.getBoolean("golden.write") && !RELEASED.contains(version)) {
            Files.createDirectories(file.getParent());
            Files.write(file, samples.lines());
        }

        assertThat(samples.lines())
                .as("%s: see the README in %s", file, GOLDEN)
                .isNotEmpty()
                .containsExactlyInAnyOrderElementsOf(Files.readAllLines(file));
    }
}
