package io.tideline.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PublishedJarIT {
    @Test
    void holdsNoClassOutsideOurNamespace() throws IOException {
        try (JarFile jar = new JarFile(PublishedJar.JAR.toFile())) {
            assertThat(jar.stream().map(JarEntry::getName).filter(name -> name.endsWith(".class")))
                    .isNotEmpty()
                    .allMatch(name -> name.matches("io/tideline/(testkit|shaded)/.*"));
        }
    }

    @Test
    void pomBringsNothingThatWasShadedAndNoKafkaJunitOrSpring() throws Exception {
        assertThat(PublishedJar.dependencies())
                .containsExactlyInAnyOrder(
                        "tideline-history",
                        "ratis-thirdparty-misc",
                        "slf4j-api",
                        "jspecify",
                        "zstd-jni",
                        "lz4-java",
                        "snappy-java");
    }

    @Tag("slow")
    @ParameterizedTest
    @ValueSource(strings = {"3", "4"})
    void runsQuietlyBesideProjectsOwnLibraries(String kafkaVersion, @TempDir Path folder) throws Exception {
        List<String> libraries = new ArrayList<>();
        if (kafkaVersion.equals("4")) {
            for (String library : List.of("kafka-clients", "lz4-java", "zstd-jni", "snappy-java")) {
                libraries.add(PublishedJar.jarOf(library));
            }
        }
        libraries.add(PublishedJar.jarsIn("older-project"));

        String output = PublishedJar.run("UserProgram.java", libraries, List.of(), folder);

        assertThat(output)
                .contains(
                        "kafka-clients-" + kafkaVersion + ".",
                        "Netty 4.1.",
                        "protobuf-java-3.",
                        "5 acknowledged, 0 anomalies",
                        "INFO org.apache.kafka",
                        "WARN io.tideline")
                .doesNotContain("INFO io.tideline", "INFO org.apache.ratis", "INFO: ");
        if (System.getProperty("os.name").equals("Linux")) {
            assertThat(output).contains("native transport: true");
        }
    }
}
