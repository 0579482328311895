package io.tideline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.cli.shell.CommandEnvironment;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** One command, run to its end in this JVM with no input and no terminal. */
record Run(int status, String out, String err) {
    static Run of(String... arguments) {
        return in(Map.of(), arguments);
    }

    static Run in(Map<String, String> environment, String... arguments) {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        StringWriter err = new StringWriter();
        int status = Main.run(surroundings(environment, out, err), arguments);
        return new Run(status, out.toString(UTF_8), err.toString());
    }

    static CommandEnvironment surroundings(Map<String, String> environment, OutputStream out, StringWriter err) {
        return new CommandEnvironment(
                InputStream.nullInputStream(),
                out,
                new PrintWriter(err, true),
                environment,
                Set.of(),
                CompletableFuture::new);
    }
}
