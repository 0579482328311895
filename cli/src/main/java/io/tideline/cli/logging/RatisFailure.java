package io.tideline.cli.logging;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A failure that Ratis or its gRPC has logged.
 *
 * @param text one line, with every cause
 * @param identity equal for repeats of a failure, whose counters and terms differ
 */
record RatisFailure(String text, String identity) {
    private static final int MAX_PART_CHARS = 800;
    private static final int MAX_CAUSES = 8;

    /** Warnings that are no failures, or that only accompany one which is logged with its cause. */
    private static final Pattern ROUTINE = Pattern.compile(String.join(
            "|",
            // These follow a failed call or election.
            "Follower failed \\(request=null",
            "^Follower \\S+\\(c",
            "^\\s*Exception \\d",
            // Raft resolves these by itself after a change of leader.
            "received \\w+ reply with",
            "Failed to recognize \\S+ as leader",
            "refused StartLeaderElectionRequest",
            // One end has closed a call or a connection on purpose.
            "CANCELLED: (client cancelled|RST_STREAM|Thread interrupted)",
            "is interrupted: java.lang.InterruptedException",
            "Channel shutdown(Now)? invoked",
            "Timed out gracefully shutting down"));

    private static final Pattern EXCEPTION_NAME = Pattern.compile("\\b[A-Z]\\w*(Exception|Error):");

    /** A voter's id, an address that was dialled, or a name that was looked up. */
    private static final Pattern VOTER =
            Pattern.compile("node\\d+_[\\w-]{22}|(?<=: )[\\w.-]*/\\S+:\\d+|(?<=resolve host )[\\w.-]+");

    private static final Pattern NUMBER = Pattern.compile("(0x|@)\\p{XDigit}+|-?\\d+");

    static Optional<RatisFailure> in(ILoggingEvent event) {
        List<IThrowableProxy> causes = Stream.iterate(
                        event.getThrowableProxy(), Objects::nonNull, IThrowableProxy::getCause)
                .limit(MAX_CAUSES)
                .toList();
        if (causes.isEmpty() ? !event.getLevel().isGreaterOrEqual(Level.WARN) : isOnlyATrace(causes.get(0))) {
            return Optional.empty();
        }
        // Ratis writes the causes of some failures into the message, a line each.
        String message =
                shorten(String.valueOf(event.getFormattedMessage()).replace("\n  Caused by: ", "; caused by "));
        String text = causes.isEmpty()
                ? message
                : causes.stream()
                        .filter(cause -> !onlyWraps(cause))
                        .map(RatisFailure::describe)
                        .collect(Collectors.joining("; caused by ", message + ": ", ""));
        return !event.getLevel().isGreaterOrEqual(Level.ERROR)
                        && ROUTINE.matcher(text).find()
                ? Optional.empty()
                : Optional.of(new RatisFailure(text, identityOf(text)));
    }

    /**
     * Ratis creates such a throwable to record where a component was marked as failed, and logs the reason separately.
     */
    private static boolean isOnlyATrace(IThrowableProxy thrown) {
        return thrown.getClassName().equals(Throwable.class.getName()) && "TRACE".equals(thrown.getMessage());
    }

    private static boolean onlyWraps(IThrowableProxy thrown) {
        IThrowableProxy cause = thrown.getCause();
        return cause != null && (cause.getClassName() + ": " + cause.getMessage()).equals(thrown.getMessage());
    }

    private static String describe(IThrowableProxy thrown) {
        if (thrown.getMessage() != null) {
            return thrown.getClassName() + ": " + shorten(thrown.getMessage());
        }
        return thrown.getClassName()
                + Stream.of(thrown.getStackTraceElementProxyArray())
                        .findFirst()
                        .map(frame -> ": thrown " + frame)
                        .orElse("");
    }

    /** The voters concerned and the causes. The text before the causes describes a request, and differs every time. */
    private static String identityOf(String text) {
        Matcher cause = EXCEPTION_NAME.matcher(text);
        String reason = VOTER.matcher(cause.find() ? text.substring(cause.start()) : text)
                .replaceAll("");
        List<String> voters = VOTER.matcher(text)
                .results()
                .map(MatchResult::group)
                .distinct()
                .sorted()
                .toList();
        return voters + NUMBER.matcher(reason).replaceAll("#");
    }

    private static String shorten(String text) {
        if (text.length() <= MAX_PART_CHARS) {
            return text;
        }
        // Cut from the middle, since a message may end with its cause.
        return text.substring(0, MAX_PART_CHARS / 4) + " ... " + text.substring(text.length() - MAX_PART_CHARS / 4 * 3);
    }
}
