package io.tideline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.broker.config.NodeConfig;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What {@code cluster init} writes to {@code path}, read back as a node or a client would. */
record HostFolders(Path path) {
    /** The words are cut apart at each space, and DIR stands for the path. */
    Run attempt(String words) {
        return Run.of(Stream.of(("cluster " + words).split(" ", -1))
                .map(word -> word.replace("DIR", path.toString()))
                .toArray(String[]::new));
    }

    Run run(String words) {
        Run run = attempt(words);
        assertThat(run.status()).as(run.err()).isZero();
        return run;
    }

    Path file(String name) {
        return path.resolve(name);
    }

    NodeConfig node(String host) {
        return NodeConfig.load(file(host + "/node.properties"));
    }

    Properties properties(String name) throws IOException {
        Properties properties = new Properties();
        try (Reader reader = Files.newBufferedReader(file(name))) {
            properties.load(reader);
        }
        return properties;
    }

    X509Certificate certificate(String name) throws IOException, GeneralSecurityException {
        try (InputStream in = Files.newInputStream(file(name))) {
            return (X509Certificate) CertificateFactory.getInstance("X.509").generateCertificate(in);
        }
    }

    /** Each is its kind, 2 for DNS and 7 for IP, and its text. */
    List<String> namesOf(String host) throws IOException, GeneralSecurityException {
        return certificate(host + "/node.crt").getSubjectAlternativeNames().stream()
                .map(name -> name.get(0) + " " + name.get(1))
                .toList();
    }

    /** The text of every file but the lock, by relative path. */
    Map<String, String> contents() throws IOException {
        Map<String, String> texts = new TreeMap<>();
        try (Stream<Path> all = Files.walk(path)) {
            for (Path file : all.filter(Files::isRegularFile).toList()) {
                texts.put(path.relativize(file).toString(), Files.readString(file));
            }
        }
        texts.remove(".lock");
        return texts;
    }
}
