package io.tideline.cli.produce;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * An input whose reader can be stopped while it waits. Nothing interrupts a read from a pipe or a terminal, so a thread
 * of its own does each read, and is left behind at a stop. For one reader at a time.
 */
final class StoppableInput extends InputStream {
    /** Thrown in place of an end of input, which would turn a partial line into a record. */
    static final class Stopped extends IOException {
        private static final long serialVersionUID = 1L;
    }

    private final InputStream in;
    private final CompletableFuture<Void> stop;
    private final ExecutorService reader = Executors.newSingleThreadExecutor(task -> {
        Thread thread = new Thread(task, "input");
        thread.setDaemon(true);
        return thread;
    });

    StoppableInput(InputStream in, CompletableFuture<Void> stop) {
        this.in = in;
        this.stop = stop;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    /** After {@link Stopped}, the read that was left behind may still write to {@code into}. */
    @Override
    public int read(byte[] into, int at, int length) throws IOException {
        if (stop.isDone()) {
            throw new Stopped();
        }
        CompletableFuture<Integer> count = new CompletableFuture<>();
        reader.execute(() -> {
            try {
                count.complete(in.read(into, at, length));
            } catch (IOException | RuntimeException | Error e) {
                count.completeExceptionally(e);
            }
        });
        try {
            CompletableFuture.anyOf(count, stop).join();
            // Ctrl-C also ends the program that writes to the pipe, perhaps in the middle of a line.
            if (stop.isDone() && count.getNow(-1) < 0) {
                throw new Stopped();
            }
            return count.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof IOException failure) {
                throw failure;
            }
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e;
        }
    }

    @Override
    public void close() throws IOException {
        reader.shutdownNow();
        in.close();
    }
}
