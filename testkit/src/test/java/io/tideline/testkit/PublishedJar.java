package io.tideline.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.NodeList;

/** The shaded jar, with nothing of ours beside it but what its published pom asks for. */
final class PublishedJar {
    static final Path JAR = Path.of(System.getProperty("testkit.jar"));

    private PublishedJar() {}

    static List<String> dependencies() throws Exception {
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

    static String jarOf(String artifact) {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> new File(entry).getName().matches(artifact + "-\\d.*\\.jar"))
                .findFirst()
                .orElseThrow(() -> new AssertionError(artifact + " is not on the test's classpath"));
    }

    /** For a class path: the jars that the build has copied to a folder under {@code target}. */
    static String jarsIn(String folder) {
        return JAR.resolveSibling(folder) + File.separator + "*";
    }

    /** Runs a source file among the test's resources in a JVM of its own, and returns its output once it has succeeded. */
    static String run(String source, List<String> ownLibraries, List<String> options, Path folder) throws Exception {
        // The project's versions come first, as they win in Maven.
        List<String> classPath = new ArrayList<>(ownLibraries);
        classPath.add(JAR.toString());
        dependencies().forEach(name -> classPath.add(jarOf(name)));
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(options);
        command.addAll(List.of(
                "-Djava.io.tmpdir=" + folder,
                "-cp",
                String.join(File.pathSeparator, classPath),
                JAR.resolveSibling("test-classes").resolve(source).toString()));
        Path output = folder.resolve("output");

        Process program = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            // It returns from main, so a thread that was left running would keep it from ending.
            assertThat(program.onExit()).succeedsWithin(Duration.ofMinutes(2));
        } finally {
            program.destroyForcibly();
        }
        assertThat(program.exitValue()).as(Files.readString(output)).isZero();
        return Files.readString(output);
    }
}
