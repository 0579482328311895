package io.tideline.cli.shell;

import io.tideline.cli.signal.StopSignals;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The streams, environment and signals that a command runs with.
 *
 * @param out unlike {@link System#out}, it reports its failures
 * @param stopSignal from its first use on, Ctrl-C completes the future and no longer ends the process
 */
public record CommandEnvironment(
        InputStream in,
        OutputStream out,
        PrintWriter err,
        Map<String, String> environment,
        Set<Trait> traits,
        Supplier<CompletableFuture<Void>> stopSignal) {
    /** What Java cannot find out about its streams, and {@code bin/tideline} tells it. */
    public enum Trait {
        TERMINAL_IN,
        TERMINAL_ERR,
        PIPE_OUT
    }

    /** The charset of the arguments and the terminal. */
    public static final Charset CHARSET = Charset.forName(System.getProperty("native.encoding"));

    public static CommandEnvironment ofThisProcess() {
        String told = System.getProperty("tideline.streams", "");
        return new CommandEnvironment(
                System.in,
                new FileOutputStream(FileDescriptor.out),
                new PrintWriter(System.err, true, CHARSET),
                System.getenv(),
                Stream.of(Trait.values())
                        .filter(trait -> told.contains(trait.name()))
                        .collect(Collectors.toSet()),
                StopSignals::watch);
    }
}
