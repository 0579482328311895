package io.tideline.broker.listener;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import io.tideline.broker.config.Listener;
import io.tideline.broker.sasl.CredentialLookup;
import io.tideline.broker.sasl.SaslServer;
import io.tideline.broker.sasl.SaslStep;
import io.tideline.metadata.access.Caller;
import io.tideline.protocol.ErrorCode;
import io.tideline.protocol.ThreadOwner;
import io.tideline.protocol.message.Apis;
import io.tideline.protocol.message.SaslAuthenticateRequest;
import io.tideline.protocol.message.SaslAuthenticateResponse;
import io.tideline.protocol.message.SaslHandshakeRequest;
import io.tideline.protocol.message.SaslHandshakeResponse;
import io.tideline.protocol.text.UserText;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.jspecify.annotations.Nullable;

/**
 * Authenticates one connection, by SASL or by its TLS certificate. Owned by the connection's event loop, except for
 * {@link #caller}.
 */
final class SaslLogin {
    private static final Set<Short> ALLOWED_BEFORE_LOGIN =
            Set.of(Apis.API_VERSIONS.key(), Apis.SASL_HANDSHAKE.key(), Apis.SASL_AUTHENTICATE.key());

    /** Slows down guessing, and a client that tries again at once. */
    private static final long FAILURE_DELAY_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final Channel channel;
    private final Listener listener;
    private final ListenerContext context;
    private final String address;
    private final ThreadOwner loopOwner;
    private volatile @Nullable Caller caller;
    private @Nullable SaslServer mechanism;
    private String mechanismName = "";
    private boolean takesBareTokens;
    private SaslStep.@Nullable Success success;
    private long checkedVersion = -1;
    private @Nullable String failure;

    SaslLogin(Channel channel, Listener listener, ListenerContext context, String address, ThreadOwner loopOwner) {
        this.channel = channel;
        this.listener = listener;
        this.context = context;
        this.address = address;
        this.loopOwner = loopOwner;
    }

    static void handshake(SaslHandshakeRequest request, Exchange<SaslHandshakeResponse> exchange) {
        exchange.respond(InFlightRequest.loginOf(exchange).choose(request.mechanism(), exchange.version() == 0));
    }

    static void authenticate(SaslAuthenticateRequest request, Exchange<SaslAuthenticateResponse> exchange) {
        InFlightRequest.loginOf(exchange)
                .take(ByteBufUtil.getBytes(Unpooled.wrappedBuffer(request.authBytes())), exchange);
    }

    /** Call it on each read. The first read comes only after any TLS handshake has succeeded. */
    void onRead() {
        if (caller == null && listener.mechanisms().isEmpty()) {
            caller = new Caller(principalOfCertificate(), address, listener.name());
        }
    }

    boolean isComplete() {
        return caller != null;
    }

    Caller caller() {
        return Objects.requireNonNull(caller);
    }

    boolean permits(short apiKey) {
        return isComplete() || ALLOWED_BEFORE_LOGIN.contains(apiKey);
    }

    /** After a handshake at version 0, tokens travel both ways with a length and no header. */
    boolean takesBareTokens() {
        return takesBareTokens && !isComplete();
    }

    /** Why the connection must be closed once the requests in flight are answered, or null. */
    @Nullable
    String failure() {
        if (failure == null
                && success != null
                && checkedVersion != context.users().version()) {
            checkedVersion = context.users().version();
            if (!context.users().credentials(success.user()).contains(success.credential())) {
                failure = "the password of " + UserText.quote(success.user()) + " has been changed or removed";
            }
        }
        return failure;
    }

    private SaslHandshakeResponse choose(String name, boolean bareTokens) {
        loopOwner.check();
        if (isComplete() || mechanism != null) {
            failure = listener.mechanisms().isEmpty()
                    ? "it tries to log in, and listener " + listener.name() + " has no SASL"
                    : "it tries to log in twice";
            return new SaslHandshakeResponse(ErrorCode.ILLEGAL_SASL_STATE.code(), List.of());
        }
        if (!listener.mechanisms().contains(name)) {
            failure = "it asks for " + UserText.quote(name) + ", which is not among " + listener.mechanisms();
            return new SaslHandshakeResponse(ErrorCode.UNSUPPORTED_SASL_MECHANISM.code(), listener.mechanisms());
        }
        mechanism = SaslServer.named(
                name,
                new CredentialLookup(
                        context.users()::credentials, context.users().clusterSecret()));
        mechanismName = name;
        takesBareTokens = bareTokens;
        return new SaslHandshakeResponse(ErrorCode.NONE.code(), listener.mechanisms());
    }

    private void take(byte[] token, Exchange<SaslAuthenticateResponse> exchange) {
        loopOwner.check();
        SaslServer chosen = mechanism;
        if (chosen == null || isComplete()) {
            failure = "it sends a SASL token out of turn";
            exchange.respond(refusal(ErrorCode.ILLEGAL_SASL_STATE, "No login is under way on this connection."));
            return;
        }
        // Measured from now, so that the time that the check takes reveals nothing about the user.
        long failsAtNanos = channel.eventLoop().ticker().nanoTime() + FAILURE_DELAY_NANOS;
        if (!chosen.isSlow()) {
            onStep(chosen.take(token), failsAtNanos, exchange);
            return;
        }
        // No hash is computed for a client that has disconnected or timed out.
        Optional<CompletableFuture<SaslStep>> check = context.hasher()
                .run(address, () -> channel.isActive() ? chosen.take(token) : new SaslStep.Failure("it has left"));
        if (check.isEmpty()) {
            // Close without a response, since clients treat an authentication error as fatal.
            failure = "too many logins from its address are waiting";
            exchange.respondNothing();
            return;
        }
        check.get()
                .whenCompleteAsync(
                        (step, bug) -> {
                            if (bug == null) {
                                onStep(step, failsAtNanos, exchange);
                            } else {
                                exchange.fail(bug);
                            }
                        },
                        channel.eventLoop());
    }

    private void onStep(SaslStep step, long failsAtNanos, Exchange<SaslAuthenticateResponse> exchange) {
        loopOwner.check();
        if (step instanceof SaslStep.Challenge challenge) {
            exchange.respond(answer(challenge.token()));
        } else if (step instanceof SaslStep.Success proved) {
            success = proved;
            caller = new Caller(Caller.USER_PREFIX + proved.user(), address, listener.name());
            exchange.respond(answer(proved.token()));
        } else {
            failure = "its login with " + mechanismName + " has failed, as " + ((SaslStep.Failure) step).reason();
            channel.eventLoop()
                    .schedule(
                            () -> exchange.respond(refusal(
                                    ErrorCode.SASL_AUTHENTICATION_FAILED,
                                    "The user name or the password is wrong for " + mechanismName + ".")),
                            failsAtNanos - channel.eventLoop().ticker().nanoTime(),
                            TimeUnit.NANOSECONDS);
        }
    }

    private String principalOfCertificate() {
        SslHandler tls = channel.pipeline().get(SslHandler.class);
        try {
            return tls == null
                    ? Caller.ANONYMOUS
                    : Caller.USER_PREFIX
                            + tls.engine().getSession().getPeerPrincipal().getName();
        } catch (SSLPeerUnverifiedException hasNoCertificate) {
            if (listener.authenticates()) {
                failure = "it has shown no certificate";
            }
            return Caller.ANONYMOUS;
        }
    }

    private static SaslAuthenticateResponse answer(byte[] token) {
        return SaslAuthenticateResponse.builder()
                .authBytes(ByteBuffer.wrap(token))
                .build();
    }

    private static SaslAuthenticateResponse refusal(ErrorCode error, String message) {
        return SaslAuthenticateResponse.builder()
                .errorCode(error.code())
                .errorMessage(message)
                .build();
    }
}
