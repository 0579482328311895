package io.tideline.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

class ManualTest {
    private static final Pattern EXAMPLE = Pattern.compile("```java\n(.*?class (\\w+).*?)```", Pattern.DOTALL);

    record Example(String className, String source) {
        boolean needsSpringBoot() {
            return source.contains("@SpringBootTest");
        }
    }

    static List<Named<Example>> examples() throws IOException {
        return all().filter(example -> !example.needsSpringBoot())
                .map(example -> Named.of(example.className(), example))
                .toList();
    }

    /** The slow tests build and run that project. */
    @Test
    void springBootExampleIsTakenFromTheExampleProject() throws IOException {
        assertThat(all().filter(Example::needsSpringBoot))
                .isNotEmpty()
                .allSatisfy(example -> assertThat(
                                Path.of("examples/spring-boot/src/test/java/example", example.className() + ".java"))
                        .content()
                        .contains(example.source()));
    }

    @ParameterizedTest
    @MethodSource("examples")
    void exampleCompilesAndRuns(Example example, @TempDir Path folder) throws Exception {
        Path source = Files.writeString(folder.resolve(example.className() + ".java"), example.source());
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();

        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
            Class<?> compiled = loader.loadClass(example.className());
            if (compiled.isAnnotationPresent(TidelineTest.class)) {
                runTestsOf(compiled);
            } else {
                compiled.getMethod("main", String[].class).invoke(null, (Object) new String[0]);
            }
        }
    }

    private static Stream<Example> all() throws IOException {
        return EXAMPLE.matcher(Files.readString(Path.of("../docs/testkit.md")))
                .results()
                .map(found -> new Example(found.group(2), found.group(1)));
    }

    private static void runTestsOf(Class<?> testClass) {
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(DiscoverySelectors.selectClass(testClass))
                                .enableImplicitConfigurationParameters(false)
                                .build(),
                        listener);
        assertThat(listener.getSummary().getFailures())
                .extracting(TestExecutionSummary.Failure::getException)
                .isEmpty();
        assertThat(listener.getSummary().getTestsSucceededCount()).isPositive();
    }
}
