package io.tideline.broker.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.cookie.Cookie;
import io.netty.handler.codec.http.cookie.CookieHeaderNames;
import io.netty.handler.codec.http.cookie.DefaultCookie;
import io.netty.handler.codec.http.cookie.ServerCookieDecoder;
import io.netty.handler.codec.http.cookie.ServerCookieEncoder;
import io.tideline.broker.config.HttpConfig;
import io.tideline.broker.listener.Users;
import io.tideline.broker.sasl.CredentialLookup;
import io.tideline.broker.sasl.SaslStep;
import io.tideline.metadata.access.Caller;
import io.tideline.protocol.scram.ScramCredential;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Authenticates HTTP requests: by a session cookie for a browser, and by basic authentication for a scraper. Safe for
 * any thread.
 */
public final class Logins {
    private static final Logger LOG = LoggerFactory.getLogger(Logins.class);
    private static final Duration LIFETIME = Duration.ofHours(12);
    private static final int MAX_SESSIONS_OF_A_USER = 50;
    private static final int MAX_SECRET_CHARS = 1_024;
    private static final int TOKEN_BYTES = 32;
    private static final String BASIC = "basic ";

    private record StoredSession(String user, ScramCredential credential, Instant expiry) {}

    /** {@code cookie} is the header that sets it. */
    public record Session(Caller caller, String cookie) {}

    private final HttpConfig config;
    private final Users users;
    private final InstantSource clock;
    private final SecureRandom random = new SecureRandom();
    private final Map<String, StoredSession> oldestFirst = new LinkedHashMap<>();
    private Instant lastLoggedFailure = Instant.MIN;

    public Logins(HttpConfig config, Users users, InstantSource clock) {
        this.config = config;
        this.users = users;
        this.clock = clock;
    }

    public boolean areNeeded() {
        return config.needsLogin();
    }

    /** Empty unless the password is right. */
    public Optional<Session> logIn(String user, String password, WebRequest request) {
        return check(user, password, request)
                .map(success ->
                        new Session(callerOf(success.user(), request), cookie(begin(success), LIFETIME, request)));
    }

    /** Returns the header that removes the cookie. */
    public synchronized String logOut(WebRequest request) {
        tokenIn(request).ifPresent(oldestFirst::remove);
        return cookie("", Duration.ZERO, request);
    }

    /** A session ends when the user's password changes. */
    public synchronized Optional<Caller> ofBrowser(WebRequest request) {
        if (!areNeeded()) {
            return Optional.of(new Caller(Caller.ANONYMOUS, request.address(), ""));
        }
        return tokenIn(request)
                .map(oldestFirst::get)
                .filter(login -> clock.instant().isBefore(login.expiry())
                        && users.credentials(login.user()).contains(login.credential()))
                .map(login -> callerOf(login.user(), request));
    }

    public Optional<Caller> ofScraper(WebRequest request) {
        if (!areNeeded()) {
            return ofBrowser(request);
        }
        return request.header(HttpHeaderNames.AUTHORIZATION)
                .flatMap(Logins::decodeBasic)
                .map(pair -> pair.split(":", 2))
                .filter(pair -> pair.length == 2)
                .flatMap(pair -> check(pair[0], pair[1], request))
                .map(success -> callerOf(success.user(), request));
    }

    private Optional<SaslStep.Success> check(String user, String password, WebRequest request) {
        if (user.isEmpty() || password.isEmpty() || user.length() + password.length() > MAX_SECRET_CHARS) {
            return Optional.empty();
        }
        SaslStep step = new CredentialLookup(users::credentials, users.clusterSecret()).check(user, password);
        if (step instanceof SaslStep.Failure failure) {
            logFailure(request, failure);
        }
        return step instanceof SaslStep.Success success ? Optional.of(success) : Optional.empty();
    }

    private synchronized void logFailure(WebRequest request, SaslStep.Failure failure) {
        if (clock.instant().isAfter(lastLoggedFailure.plusSeconds(1))) {
            lastLoggedFailure = clock.instant();
            LOG.info("Refused a login over HTTP from {}: {}", request.address(), failure.reason());
        }
    }

    private synchronized String begin(SaslStep.Success success) {
        oldestFirst.values().removeIf(login -> clock.instant().isAfter(login.expiry()));
        List<String> own = oldestFirst.entrySet().stream()
                .filter(one -> one.getValue().user().equals(success.user()))
                .map(Map.Entry::getKey)
                .toList();
        if (own.size() >= MAX_SESSIONS_OF_A_USER) {
            oldestFirst.remove(own.get(0));
        }
        byte[] bytes = new byte[TOKEN_BYTES];
        random.nextBytes(bytes);
        String token = HexFormat.of().formatHex(bytes);
        oldestFirst.put(
                token,
                new StoredSession(
                        success.user(), success.credential(), clock.instant().plus(LIFETIME)));
        return token;
    }

    private Optional<String> tokenIn(WebRequest request) {
        return request.header(HttpHeaderNames.COOKIE).stream()
                .flatMap(header -> ServerCookieDecoder.LAX.decodeAll(header).stream())
                .filter(cookie -> cookie.name().equals(cookieName()))
                .map(Cookie::value)
                .findFirst();
    }

    private String cookie(String token, Duration lifetime, WebRequest request) {
        DefaultCookie cookie = new DefaultCookie(cookieName(), token);
        cookie.setPath("/");
        cookie.setHttpOnly(true);
        // Behind a proxy that terminates TLS, only the browser knows that the page came by HTTPS.
        cookie.setSecure(config.tls() != null
                || request.header(HttpHeaderNames.ORIGIN)
                        .filter(origin -> origin.startsWith("https://"))
                        .isPresent());
        cookie.setSameSite(CookieHeaderNames.SameSite.Strict);
        cookie.setMaxAge(lifetime.toSeconds());
        return ServerCookieEncoder.STRICT.encode(cookie);
    }

    /** Cookies are shared between the ports of a host, so the name includes the port. */
    private String cookieName() {
        return "tideline-" + config.bound().port();
    }

    private static Caller callerOf(String user, WebRequest request) {
        return new Caller(Caller.USER_PREFIX + user, request.address(), "");
    }

    private static Optional<String> decodeBasic(String header) {
        try {
            return header.toLowerCase(Locale.ROOT).startsWith(BASIC)
                    ? Optional.of(new String(
                            Base64.getDecoder()
                                    .decode(header.substring(BASIC.length()).strip()),
                            UTF_8))
                    : Optional.empty();
        } catch (IllegalArgumentException notBase64) {
            return Optional.empty();
        }
    }
}
