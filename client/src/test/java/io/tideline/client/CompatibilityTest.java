package io.tideline.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.tideline.certificates.CertificateAuthority;
import io.tideline.client.program.FirstReleaseProgram;
import java.io.File;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Programs that were written for 0.1.0, or that leave the optional libraries out. */
class CompatibilityTest extends OnFakeNodes {
    @Test
    @Timeout(60)
    void programOfTheFirstReleaseRunsWithoutJacksonMicrometerAndBouncyCastle() throws Exception {
        keepALog();
        try (URLClassLoader loader = withoutOptionalLibraries()) {
            Object program = loader.loadClass(FirstReleaseProgram.class.getName())
                    .getConstructor()
                    .newInstance();

            assertThat(program.getClass().getMethod("apply", String.class).invoke(program, first.address()))
                    .isEqualTo(List.of("made up", "1", "2"));
            for (Class<?> binding : List.of(JacksonJson.class, ClientObservations.class, ClientMeters.class)) {
                assertThatThrownBy(() -> loader.loadClass(binding.getName()).getDeclaredMethods())
                        .isInstanceOf(NoClassDefFoundError.class);
            }
        }
    }

    @Test
    void onlyReadingPemNeedsBouncyCastle(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(
                folder.resolve("client.properties"), "bootstrap.servers=127.0.0.1:1\nsecurity.protocol=SSL");
        Path authorities = Files.writeString(
                folder.resolve("ca.pem"), CertificateAuthority.generate().certificate());

        try (URLClassLoader loader = withoutOptionalLibraries()) {
            Object builder = loader.loadClass(Tideline.class.getName())
                    .getMethod("builder", Path.class)
                    .invoke(null, file);
            ((AutoCloseable) builder.getClass().getMethod("connect").invoke(builder)).close();

            assertThatThrownBy(() ->
                            builder.getClass().getMethod("tls", Path.class).invoke(builder, authorities))
                    .cause()
                    .isInstanceOf(NoClassDefFoundError.class)
                    .hasMessageContaining("bouncycastle");
        }
    }

    @Test
    void interfacesAskNoMoreOfAnImplementationThanInTheFirstRelease() {
        assertAbstract(Serializer.class, "serialize");
        assertAbstract(Deserializer.class, "deserialize");
        assertAbstract(Partitioner.class, "partition");
        assertAbstract(RebalanceListener.class, "");
        assertAbstract(Transaction.class, "send");
        assertAbstract(TransactionalProducer.class, "close process transact");
        assertAbstract(Producer.class, "close close flush send");
        assertAbstract(
                Consumer.class,
                "assign assignment close commit commit isOpen lag pause paused poll positions resume seek seek "
                        + "seekToBeginning seekToEnd skip subscribe subscribe unsubscribe wakeUp");
    }

    private static URLClassLoader withoutOptionalLibraries() throws MalformedURLException {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!entry.isEmpty()
                    && !Path.of(entry)
                            .getFileName()
                            .toString()
                            .matches("(jackson|micrometer|bcpkix|bcprov|bcutil)-.*")) {
                classPath.add(Path.of(entry).toUri().toURL());
            }
        }
        return new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    }

    private static void assertAbstract(Class<?> type, String names) {
        assertThat(Stream.of(type.getMethods())
                        .filter(method -> Modifier.isAbstract(method.getModifiers()))
                        .map(Method::getName)
                        .sorted()
                        .collect(Collectors.joining(" ")))
                .as(type.getSimpleName())
                .isEqualTo(names);
    }
}
