package io.tideline.integration.clients;

import io.tideline.harness.process.Checkout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A file of this repository whose lines the tests send: indented, repeated and of all lengths. */
final class RealFile {
    static final Path PATH = Checkout.root().resolve("pom.xml");

    private RealFile() {}

    static List<String> lines() {
        try {
            return Files.readAllLines(PATH);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
