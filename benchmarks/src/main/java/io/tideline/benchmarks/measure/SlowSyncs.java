package io.tideline.benchmarks.measure;

import static java.util.Objects.requireNonNull;

import io.tideline.harness.cluster.Distribution;
import io.tideline.harness.cluster.ForwardingDistribution;
import io.tideline.harness.cluster.NodeLayout;
import io.tideline.harness.process.Programs;
import io.tideline.harness.process.Workspace;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** A system whose every sync takes longer, through a library that is compiled for the run and preloaded. */
final class SlowSyncs extends ForwardingDistribution {
    static final String COMPILER = "cc";

    private final Path library;

    SlowSyncs(Distribution quick, Duration delay, Workspace workspace) {
        super(quick);
        Path source = workspace.root().resolve("slow-syncs.c");
        try (InputStream text = requireNonNull(SlowSyncs.class.getResourceAsStream("slow-syncs.c"))) {
            Files.copy(text, source);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        this.library = workspace.root().resolve("slow-syncs.so");
        Programs.run(
                COMPILER,
                "-shared",
                "-fPIC",
                "-DDELAY_MICROS=" + delay.toNanos() / 1_000,
                "-o",
                library.toString(),
                source.toString());
    }

    /** The loader only warns of a library that it cannot preload, and the measure would then be of a quick disk. */
    static void requireLoaded(long pid) {
        Programs.run("grep", "-c", "slow-syncs.so", "/proc/" + pid + "/maps");
    }

    @Override
    public List<String> command(NodeLayout node, Path nodeFile, Workspace workspace) {
        return Stream.concat(
                        Stream.of("env", "LD_PRELOAD=" + library), super.command(node, nodeFile, workspace).stream())
                .toList();
    }
}
