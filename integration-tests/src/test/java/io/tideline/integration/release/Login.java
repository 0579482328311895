package io.tideline.integration.release;

import io.tideline.client.Tideline;
import io.tideline.harness.process.ChildProcess;
import io.tideline.harness.process.Wait;
import io.tideline.harness.process.Workspace;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.stream.Stream;

/** One user's files: that which our client and kcat read, and that for Kafka's client. */
record Login(Workspace workspace, Path file, Path kafkaFile) {
    static Login adminOf(Workspace workspace, Path deployment) {
        return new Login(
                workspace, deployment.resolve("admin.properties"), deployment.resolve("admin-kafka.properties"));
    }

    /** Edits copies of the files, as a user would. */
    Login as(String user, String password, String mechanism) throws IOException {
        Properties old = load(file);
        Path folder = Files.createTempDirectory(workspace.root(), user);
        for (Path original : List.of(file, kafkaFile)) {
            Files.writeString(
                    folder.resolve(original.getFileName()),
                    Files.readString(original)
                            .replaceAll("(username=\"?)" + old.getProperty("sasl.username"), "$1" + user)
                            .replace(old.getProperty("sasl.password"), password)
                            .replace(old.getProperty("sasl.mechanism"), mechanism));
        }
        return new Login(workspace, folder.resolve(file.getFileName()), folder.resolve(kafkaFile.getFileName()));
    }

    /** Expects the nodes' certificates to come from the authority of another deployment. */
    Login trusting(Login other) throws IOException {
        Properties ours = load(file);
        ours.put("ssl.ca.location", load(other.file).get("ssl.ca.location"));
        Properties kafkas = forKafka();
        kafkas.put("ssl.truststore.certificates", other.forKafka().get("ssl.truststore.certificates"));
        return new Login(workspace, store("misled.properties", ours), store("misled-kafka.properties", kafkas));
    }

    Tideline connect() {
        return Tideline.builder(file).connect();
    }

    Properties forKafka() throws IOException {
        return load(kafkaFile);
    }

    String password() throws IOException {
        return load(file).getProperty("sasl.password");
    }

    ChildProcess kcat(String... arguments) {
        return workspace.start(
                "kcat",
                Stream.concat(Stream.of("kcat", "-F", file.toString()), Stream.of(arguments))
                        .toList());
    }

    List<String> readWithKcat(String topic) {
        ChildProcess kcat =
                workspace.start("kcat", List.of("kcat", "-q", "-F", file.toString(), "-C", "-e", "-t", topic));
        kcat.awaitSuccess(Wait.LIMIT);
        return kcat.output();
    }

    private Path store(String name, Properties properties) {
        return workspace.write(
                name,
                properties.stringPropertyNames().stream()
                        .map(key -> key + "=" + properties.getProperty(key).replace("\n", "\\n"))
                        .toList());
    }

    private static Properties load(Path file) throws IOException {
        Properties properties = new Properties();
        try (Reader reader = Files.newBufferedReader(file)) {
            properties.load(reader);
        }
        return properties;
    }
}
