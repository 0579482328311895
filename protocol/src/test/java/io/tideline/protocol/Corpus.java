package io.tideline.protocol;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Gives the fuzzer valid inputs to start from, which it would take hours to find by itself. */
public final class Corpus {
    private Corpus() {}

    /** Writes to the folder that {@code bin/fuzz} names. */
    public static void write(List<byte[]> inputs) throws IOException {
        Path folder = Path.of(System.getProperty("tideline.corpus"));
        for (int i = 0; i < inputs.size(); i++) {
            Files.write(folder.resolve("valid-" + i), inputs.get(i));
        }
    }
}
