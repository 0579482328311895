package io.tideline.cli.produce;

import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import io.tideline.client.Acks;
import io.tideline.client.AuthenticationException;
import io.tideline.client.RefusedException;
import io.tideline.client.SendException;
import org.jspecify.annotations.Nullable;

/** Counts and reports the outcome of each line. Safe for any thread. */
final class ProduceResults {
    private static final int MAX_REPORTED = 10;

    private final Shell shell;
    private long sent;
    private long refused;
    private long unknown;
    private boolean unauthorized;
    private boolean interrupted;
    private volatile boolean stopping;

    ProduceResults(Shell shell) {
        this.shell = shell;
    }

    synchronized void settle(long line, @Nullable Throwable failure) {
        if (failure instanceof SendException send) {
            // Unless only this record was refused, the lines that follow would fail too.
            stopping |= !(send.getCause() instanceof RefusedException refusal) || refusal.isForLackOfRights();
            fail(line, String.valueOf(send.getMessage()), send.outcome());
            unauthorized |= send.getCause() instanceof AuthenticationException
                    || (send.getCause() instanceof RefusedException refusal && refusal.isForLackOfRights());
        } else {
            sent++;
        }
    }

    synchronized void fail(long line, String reason, SendException.Outcome outcome) {
        if (!unauthorized && refused + unknown < MAX_REPORTED) {
            shell.say("Line %s: %s".formatted(line, reason));
        } else if (!unauthorized && refused + unknown == MAX_REPORTED) {
            shell.say("Line %s has failed too. Further failures are only counted.".formatted(line));
        }
        if (outcome == SendException.Outcome.UNKNOWN) {
            unknown++;
        } else {
            refused++;
        }
    }

    /** Notes that the input has failed, or will not be read to its end. */
    synchronized void interrupt(String reason) {
        shell.say(reason);
        interrupted = true;
        stopping = true;
    }

    boolean shouldStop() {
        return stopping;
    }

    /** Prints a summary, and returns the exit status. */
    synchronized int conclude(String topic, Acks acks, long linesRead) {
        String done = "Sent %s record%s to '%s'%s."
                .formatted(
                        sent,
                        sent == 1 ? "" : "s",
                        topic,
                        acks == Acks.NONE ? ", with no acknowledgement asked for" : "");
        if (refused + unknown == 0 && !interrupted) {
            shell.say(done);
            return Exit.OK;
        }
        shell.say(done
                + (refused > 0 ? " Not written: " + refused + "." : "")
                + (unknown > 0 ? " Perhaps written: " + unknown + "." : "")
                + (stopping ? " Stopped after line " + linesRead + "." : ""));
        return interrupted ? Exit.REFUSED : Exit.NOT_ACKNOWLEDGED;
    }
}
