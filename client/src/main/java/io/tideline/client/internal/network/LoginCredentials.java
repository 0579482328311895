package io.tideline.client.internal.network;

import io.tideline.client.Mechanism;
import io.tideline.client.internal.ClientLoop;
import io.tideline.protocol.ArgumentChecks;
import io.tideline.protocol.scram.Scram;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A user's name and password. Safe for any thread. */
public final class LoginCredentials {
    private final Mechanism mechanism;
    private final String user;
    private final String password;
    private byte[] salt = new byte[0];
    private int iterations;
    private @Nullable CompletableFuture<byte[]> salted;

    public LoginCredentials(Mechanism mechanism, String user, String password) {
        this.mechanism = mechanism;
        this.user = ArgumentChecks.name("A user's name", user);
        this.password = ArgumentChecks.name("A password", password);
        ArgumentChecks.require((user + password).indexOf('\0') < 0, "A user's name and password cannot hold a NUL.");
    }

    public Mechanism mechanism() {
        return mechanism;
    }

    public String user() {
        return user;
    }

    public String plainMessage() {
        return "\0" + user + "\0" + password;
    }

    /**
     * The salted password. It is computed off the loops, and once for all connections, since every node has the same
     * salt.
     */
    synchronized CompletableFuture<byte[]> salted(Scram scram, byte[] wantedSalt, int wantedIterations) {
        if (salted == null || iterations != wantedIterations || !Arrays.equals(salt, wantedSalt)) {
            salt = wantedSalt;
            iterations = wantedIterations;
            salted = CompletableFuture.supplyAsync(
                    () -> scram.saltedPassword(password, wantedSalt, wantedIterations), ClientLoop.BLOCKING_TASKS);
        }
        return salted;
    }

    @Override
    public String toString() {
        return "'%s' with %s".formatted(user, mechanism);
    }
}
