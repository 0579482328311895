package io.tideline.testkit.logging;

import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.ratis.thirdparty.io.netty.util.internal.logging.InternalLoggerFactory;
import org.apache.ratis.thirdparty.io.netty.util.internal.logging.JdkLoggerFactory;

/** Quiets the gRPC and the Netty that Ratis has of its own, which are not in the published jar. */
final class GrpcLogs {
    /** Held here, since java.util.logging forgets the level of a logger that nobody refers to. */
    private static final Logger PARENT = Logger.getLogger("org.apache.ratis.thirdparty");

    private static boolean isLevelOurs;

    private GrpcLogs() {}

    static synchronized void configure(Verbosity verbosity) {
        // gRPC always logs through java.util.logging. With its Netty there too, one level covers both.
        InternalLoggerFactory.setDefaultFactory(JdkLoggerFactory.INSTANCE);
        if (isLevelOurs && Level.WARNING.equals(PARENT.getLevel())) {
            PARENT.setLevel(null);
        }
        // With no level of its own, it has whichever the user has set above it, and that may be quieter.
        isLevelOurs = verbosity != Verbosity.ALL && PARENT.getLevel() == null && PARENT.isLoggable(Level.INFO);
        if (isLevelOurs) {
            PARENT.setLevel(Level.WARNING);
        }
    }
}
