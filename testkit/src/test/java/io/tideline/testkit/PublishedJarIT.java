package io.tideline.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.w3c.dom.NodeList;

/** The shaded jar, with nothing of ours beside it but what its published pom asks for. */
class PublishedJarIT {
    private static final Path JAR = Path.of(System.getProperty("testkit.jar"));

    @Test
    void holdsNoClassOutsideOurNamespace() throws IOException {
        try (JarFile jar = new JarFile(JAR.toFile())) {
            assertThat(jar.stream().map(JarEntry::getName).filter(name -> name.endsWith(".class")))
                    .isNotEmpty()
                    .allMatch(name -> name.matches("io/tideline/(testkit|shaded)/.*"));
        }
    }

    @Test
    void pomBringsNothingThatWasShadedAndNeitherKafkaNorJunit() throws Exception {
        assertThat(publishedDependencies())
                .contains("tideline-history", "ratis-server", "slf4j-api")
                .allMatch(name ->
                        name.matches("tideline-history|ratis-.*|slf4j-api|jspecify|zstd-jni|lz4-java|snappy-java"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"3", "4"})
    void runsBesideProjectsOwnLibraries(String kafkaVersion, @TempDir Path folder) throws Exception {
        List<String> classPath = new ArrayList<>();
        if (kafkaVersion.equals("4")) {
            for (String library : List.of("kafka-clients", "lz4-java", "zstd-jni", "snappy-java")) {
                classPath.add(jarOf(library));
            }
        }
        // The project's versions come first, as they win in Maven.
        classPath.add(JAR.resolveSibling("older-project") + File.separator + "*");
        classPath.add(JAR.toString());
        publishedDependencies().forEach(name -> classPath.add(jarOf(name)));
        Path output = folder.resolve("output");

        Process program = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Djava.io.tmpdir=" + folder,
                        "-cp",
                        String.join(File.pathSeparator, classPath),
                        JAR.resolveSibling("test-classes/UserProgram.java").toString())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            // It returns from main, so a thread that was left running would keep it from ending.
            assertThat(program.onExit()).succeedsWithin(Duration.ofMinutes(2));
        } finally {
            program.destroyForcibly();
        }

        assertThat(Files.readString(output))
                .contains(
                        "kafka-clients-" + kafkaVersion + ".",
                        "Netty 4.1.",
                        "protobuf-java-3.",
                        "5 acknowledged, 0 anomalies");
        if (System.getProperty("os.name").equals("Linux")) {
            assertThat(Files.readString(output)).contains("native transport: true");
        }
        assertThat(program.exitValue()).isZero();
    }

    private static List<String> publishedDependencies() throws Exception {
        NodeList names = (NodeList) XPathFactory.newInstance()
                .newXPath()
                .evaluate(
                        "/project/dependencies/dependency[not(scope='test' or scope='provided')]/artifactId",
                        DocumentBuilderFactory.newInstance()
                                .newDocumentBuilder()
                                .parse(JAR.resolveSibling("published-pom.xml").toFile()),
                        XPathConstants.NODESET);
        return IntStream.range(0, names.getLength())
                .mapToObj(i -> names.item(i).getTextContent())
                .toList();
    }

    private static String jarOf(String artifact) {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> new File(entry).getName().matches(artifact + "-\\d.*\\.jar"))
                .findFirst()
                .orElseThrow(() -> new AssertionError(artifact + " is not on the test's classpath"));
    }
}
