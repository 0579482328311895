package io.tideline.testkit.logging;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * Holds back what a logger says below a warning, and Ratis's {@link RoutineFailures}, unless the test has asked for it.
 * It is a proxy because the interface differs between SLF4J 1.7 and 2, and the test chooses which. Safe for any thread.
 */
final class QuietLogger implements InvocationHandler {
    // Patterns, since the jar's build renames a plain string that looks like a package which it moves.
    private static final Pattern NODES_OWN =
            Pattern.compile("io\\.tideline\\.shaded\\.(broker|log|metadata|protocol)\\.");
    private static final Pattern RATIS = Pattern.compile("org\\.apache\\.ratis\\.");

    private final Logger backend;
    private final Logger root;
    private final Supplier<Verbosity> verbosity;
    private final Verbosity shownFrom;
    private final boolean isRatis;

    private QuietLogger(Logger backend, Logger root, Supplier<Verbosity> verbosity) {
        this.backend = backend;
        this.root = root;
        this.verbosity = verbosity;
        this.shownFrom = NODES_OWN.matcher(backend.getName()).lookingAt() ? Verbosity.NODES : Verbosity.ALL;
        this.isRatis = RATIS.matcher(backend.getName()).lookingAt();
    }

    static Logger around(Logger backend, Logger root, Supplier<Verbosity> verbosity) {
        return (Logger) Proxy.newProxyInstance(
                Logger.class.getClassLoader(),
                new Class<?>[] {Logger.class},
                new QuietLogger(backend, root, verbosity));
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object[] arguments) throws Throwable {
        boolean isHeldBack = switch (method.getName()) {
            case "trace", "debug", "info", "isTraceEnabled", "isDebugEnabled", "isInfoEnabled" -> !isWanted();
            case "warn", "error" -> isRatis && !isWanted() && RoutineFailures.isRoutine(arguments);
            default -> false;
        };
        if (isHeldBack) {
            return method.getReturnType() == boolean.class ? false : null;
        }
        if (method.isDefault()) {
            return InvocationHandler.invokeDefault(proxy, method, arguments);
        }
        try {
            return method.invoke(backend, arguments);
        } catch (InvocationTargetException wrapped) {
            throw wrapped.getCause() == null ? wrapped : wrapped.getCause();
        }
    }

    /** Whether the test has asked for this logger's lines: by the property, or by turning it up beyond the root's level. */
    private boolean isWanted() {
        return verbosity.get().compareTo(shownFrom) >= 0
                || (backend.isInfoEnabled() && !root.isInfoEnabled())
                || (backend.isDebugEnabled() && !root.isDebugEnabled())
                || (backend.isTraceEnabled() && !root.isTraceEnabled());
    }
}
