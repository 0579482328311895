package io.tideline.cli.shell;

import io.tideline.client.RefusedException;
import io.tideline.client.SendException;
import io.tideline.client.TidelineException;
import io.tideline.client.TimedOutException;
import io.tideline.client.UnknownTopicException;
import io.tideline.client.UnreachableException;

/** The exit statuses, by which a script tells one failure from another. */
public final class Exit {
    public static final int OK = 0;
    public static final int REFUSED = 1;
    public static final int USAGE = 2;
    public static final int NO_ANSWER = 3;
    public static final int NOT_FOUND = 5;
    public static final int UNHEALTHY = 6;
    public static final int NOT_CONFIRMED = 7;
    public static final int NOT_ACKNOWLEDGED = 8;

    private Exit() {}

    public static int of(TidelineException failure) {
        if (failure instanceof UnreachableException || failure instanceof TimedOutException) {
            return NO_ANSWER;
        }
        if (failure instanceof UnknownTopicException
                || (failure instanceof RefusedException refusal
                        && refusal.errorName().endsWith("_ID_NOT_FOUND"))) {
            return NOT_FOUND;
        }
        return failure instanceof SendException ? NOT_ACKNOWLEDGED : REFUSED;
    }
}
