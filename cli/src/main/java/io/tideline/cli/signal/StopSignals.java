package io.tideline.cli.signal;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Takes over SIGTERM, SIGINT and SIGHUP, so that a command can finish its work and exit in the ordinary way.
 *
 * <p>A shutdown hook could only exit with status 0 by halting the JVM, which cuts off the other hooks: those that
 * delete unpacked native libraries and write out flight recordings. {@code sun.misc.Signal} is exported for this use, but
 * naming it draws a compiler warning that cannot be suppressed, hence the reflection.
 */
public final class StopSignals {
    private static final CompletableFuture<Object> RECEIVED = new CompletableFuture<>();

    static {
        List.of("TERM", "INT", "HUP").forEach(StopSignals::takeOver);
    }

    private StopSignals() {}

    /** Completes at the first signal. From the first call on, these signals no longer end the process. */
    public static CompletableFuture<Void> watch() {
        return RECEIVED.thenAccept(signal -> {});
    }

    private static void takeOver(String name) {
        try {
            Class<?> signal = Class.forName("sun.misc.Signal");
            Class<?> handler = Class.forName("sun.misc.SignalHandler");
            MethodHandle complete = MethodHandles.publicLookup()
                    .bind(RECEIVED, "complete", MethodType.methodType(boolean.class, Object.class));
            signal.getMethod("handle", signal, handler)
                    .invoke(
                            null,
                            signal.getConstructor(String.class).newInstance(name),
                            MethodHandleProxies.asInterfaceInstance(handler, complete));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("This JVM does not let a program handle SIG" + name, e);
        }
    }
}
