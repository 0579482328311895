package io.tideline.harness.process;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The source tree under test, which the build and {@code bin/benchmark} name in {@code tideline.checkout}. */
public final class Checkout {
    private Checkout() {}

    public static Path root() {
        String root = System.getProperty("tideline.checkout");
        if (root == null) {
            throw new IllegalStateException("Set -Dtideline.checkout to the root of the repository.");
        }
        return Path.of(root).toAbsolutePath().normalize();
    }

    public static Path launcher() {
        return root().resolve("bin/tideline");
    }

    /** The command line {@code bin/tideline ARGUMENTS}. */
    public static List<String> tideline(String... arguments) {
        return Stream.concat(Stream.of(launcher().toString()), Stream.of(arguments))
                .toList();
    }
}
