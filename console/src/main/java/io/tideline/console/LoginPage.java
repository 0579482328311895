package io.tideline.console;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.broker.http.Logins;
import io.tideline.broker.http.WebRequest;
import io.tideline.broker.http.WebResponse;
import io.tideline.metadata.access.Caller;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Asks for a password, and then takes the user back to the page or the form that it interrupted. */
record LoginPage(
        Logins logins,
        BiFunction<View, WebRequest, WebResponse> render,
        BiFunction<WebRequest, Caller, WebResponse> serve) {
    /** The prefix for the fields of a form that was sent with no session, which the login form carries along. */
    private static final String KEPT = "kept.";

    private record Login(
            String user, String next, String address, String problem, List<HiddenField> hidden, boolean resumes) {}

    /** For a request that has no session. */
    WebResponse interrupt(WebRequest request) {
        return request.isPost()
                ? form(
                        request,
                        "",
                        request.path(),
                        "",
                        fieldsOf(request)
                                .map(field -> new HiddenField(KEPT + field.name(), field.value()))
                                .toList())
                : WebResponse.redirect(Links.to("/login", "next", request.target()));
    }

    WebResponse answer(WebRequest request) {
        // Only a local path is accepted. Anything else would be an open redirect.
        String next = request.field("next").matches("/[a-z-]*(\\?[!-~]*)?") ? request.field("next") : "/";
        String user = request.field("user").strip();
        if (!request.isPost()) {
            return form(request, "", next, "", List.of());
        }
        List<HiddenField> kept =
                fieldsOf(request).filter(field -> field.name().startsWith(KEPT)).toList();
        return logins.logIn(user, request.field("password"), request)
                .map(session -> (kept.isEmpty()
                                ? WebResponse.redirect(next)
                                : serve.apply(formOf(request, next, kept), session.caller()))
                        .with(HttpHeaderNames.SET_COOKIE, session.cookie()))
                .orElseGet(() -> form(request, user, next, "The user name or the password is wrong.", kept));
    }

    private WebResponse form(WebRequest request, String user, String next, String problem, List<HiddenField> kept) {
        Login login = new Login(
                user, next, Links.to("/login", "next", kept.isEmpty() ? next : ""), problem, kept, !kept.isEmpty());
        return render.apply(
                new View(
                        "login",
                        "Log in",
                        "",
                        0,
                        login,
                        request.isPost() ? HttpResponseStatus.UNAUTHORIZED : HttpResponseStatus.OK),
                request);
    }

    private static Stream<HiddenField> fieldsOf(WebRequest request) {
        return request.fields().keySet().stream().map(name -> new HiddenField(name, request.field(name)));
    }

    /** The form as it was filled in. Whatever step it was at, the user has to review it again. */
    private static WebRequest formOf(WebRequest login, String path, List<HiddenField> kept) {
        Map<String, List<String>> fields = new HashMap<>();
        kept.forEach(field -> fields.put(field.name().substring(KEPT.length()), List.of(field.value())));
        fields.remove(Dialog.STEP);
        return new WebRequest(
                login.method(), path, path, fields, login.headers(), login.address(), login.localAddress());
    }
}
