package io.tideline.testkit.logging;

import java.util.regex.Pattern;
import org.slf4j.ILoggerFactory;
import org.slf4j.Logger;

/**
 * Stands in for SLF4J's {@code LoggerFactory} in every class of the published jar, whose build renames the one to the
 * other. SLF4J has no call that sets a level, so this is how the kit is quiet under any backend, and leaves that backend's
 * configuration alone. Safe for any thread.
 */
public final class NodeLoggers {
    /** Ratis logs under the names that it has outside the jar, since tests' configurations have levels for those. */
    private static final Pattern RELOCATION_OF_RATIS =
            Pattern.compile("^io\\.tideline\\.shaded\\.(?=org\\.apache\\.ratis\\.)");

    private static volatile Verbosity verbosity = Verbosity.WARNINGS;

    private NodeLoggers() {}

    /**
     * Reads the system property, whose value then holds for all clusters in the JVM.
     *
     * @throws IllegalArgumentException if it has a bad value
     */
    public static void configure() {
        verbosity = Verbosity.parse(System.getProperty(Verbosity.PROPERTY, Verbosity.WARNINGS.name()));
        GrpcLogs.configure(verbosity);
    }

    public static Logger getLogger(Class<?> owner) {
        return getLogger(owner.getName());
    }

    public static Logger getLogger(String name) {
        ILoggerFactory backend = backend();
        return QuietLogger.around(
                backend.getLogger(RELOCATION_OF_RATIS.matcher(name).replaceFirst("")),
                backend.getLogger(Logger.ROOT_LOGGER_NAME),
                () -> verbosity);
    }

    public static ILoggerFactory getILoggerFactory() {
        return NodeLoggers::getLogger;
    }

    /**
     * By a name that is put together here, since the build would rename any mention of it to this class. It is not kept:
     * while another thread starts SLF4J, the answer is a substitute whose later loggers write nothing.
     */
    private static ILoggerFactory backend() {
        try {
            return (ILoggerFactory) Class.forName(Logger.class.getName() + "Factory")
                    .getMethod("getILoggerFactory")
                    .invoke(null);
        } catch (ReflectiveOperationException cause) {
            throw new IllegalStateException(
                    "SLF4J cannot start: check the versions of slf4j-api and its backend.", cause);
        }
    }
}
