package io.tideline.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.tideline.broker.health.ClusterHealth;
import io.tideline.broker.http.Logins;
import io.tideline.broker.http.Origins;
import io.tideline.broker.http.WebConsole;
import io.tideline.broker.http.WebRequest;
import io.tideline.broker.http.WebResponse;
import io.tideline.broker.monitoring.ConsoleSources;
import io.tideline.metadata.access.Caller;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Authenticates requests, and routes them to pages and actions. */
public final class Console implements WebConsole {
    static final String NOTICE_FIELD = "done";

    /** A link can only choose among these, so it cannot make the console show text of its own. */
    private static final Map<String, String> NOTICES = Map.of(
            "created", "The topic has been created.",
            "sent", "The record has been written.",
            "elected", "The preferred leaders have been elected.",
            "edited", "The settings have been changed.",
            "fenced", "The transaction has been aborted, and its producer fenced.",
            "reset", "The group's offsets have been reset.");

    private record Entry(String href, String label, boolean current) {}

    private record Frame(
            View view, String content, List<Entry> menu, int nodeId, String user, String notice, boolean outOfTouch) {}

    private final ConsoleSources sources;
    private final Logins logins;
    private final TrafficSamples traffic = new TrafficSamples(System::nanoTime);
    private final NodeProbe probe;
    private final LoginPage login;

    public Console(ConsoleSources sources) {
        this.probe = new NodeProbe(sources.queries());
        this.sources = sources;
        this.logins = sources.logins();
        this.login = new LoginPage(logins, (view, request) -> render(view, request, null), this::serve);
    }

    @Override
    public boolean readsRecords(WebRequest request) {
        return Set.of("/records", "/record", "/value").contains(request.path());
    }

    @Override
    public WebResponse answer(WebRequest request) {
        if (!request.isPost() && !request.method().equals(HttpMethod.GET)) {
            return WebResponse.text(HttpResponseStatus.METHOD_NOT_ALLOWED, "Use GET or POST.")
                    .with(HttpHeaderNames.ALLOW, "GET, POST");
        }
        if (request.isPost() && !Origins.isSameOrigin(request)) {
            return WebResponse.text(HttpResponseStatus.FORBIDDEN, "The console takes actions only from its own pages.");
        }
        return Templates.asset(request.path()).orElseGet(() -> {
            if (logins.areNeeded() && request.path().equals("/login")) {
                return login.answer(request);
            } else if (request.isPost() && request.path().equals("/logout")) {
                return WebResponse.redirect("/").with(HttpHeaderNames.SET_COOKIE, logins.logOut(request));
            }
            return logins.ofBrowser(request)
                    .map(caller -> serve(request, caller))
                    .orElseGet(() -> login.interrupt(request));
        });
    }

    private WebResponse serve(WebRequest request, Caller caller) {
        Viewer viewer = Viewer.of(request, caller, sources, probe);
        Function<View, WebResponse> show = view -> render(view, request, viewer);
        try {
            return switch (request.path()) {
                case "/" -> show.apply(OverviewPage.of(viewer, traffic));
                case "/topics" -> show.apply(TopicsPage.of(viewer));
                case "/topic" -> show.apply(TopicPage.of(viewer));
                case "/records" -> show.apply(RecordsPage.of(viewer));
                case "/record" -> show.apply(RecordPage.of(viewer));
                case "/value" -> RecordPage.download(viewer);
                case "/transactions" -> show.apply(TransactionsPage.of(viewer));
                case "/groups" -> show.apply(GroupsPage.of(viewer));
                case "/group" -> show.apply(GroupPage.of(viewer));
                case "/create-topic" -> Dialog.step(new CreateTopic(viewer), viewer, show);
                case "/send-record" -> Dialog.step(new SendRecord(viewer), viewer, show);
                case "/elect-leaders" -> Dialog.step(new ElectLeaders(viewer), viewer, show);
                case "/reset-offsets" -> Dialog.step(new ResetOffsets(viewer), viewer, show);
                case "/edit-settings" -> Dialog.step(new EditSettings(viewer), viewer, show);
                case "/abort-transaction" -> Dialog.step(new AbortTransaction(viewer), viewer, show);
                default -> throw new ProblemException(HttpResponseStatus.NOT_FOUND, "There is no such page.");
            };
        } catch (ProblemException problem) {
            // The failure may be brief, so the page refreshes itself.
            int refreshMillis = request.isPost() ? 0 : 2_000;
            return show.apply(new View(
                    "problem",
                    "Cannot show this",
                    "",
                    refreshMillis,
                    Map.of("problem", Objects.requireNonNull(problem.getMessage())),
                    problem.status()));
        }
    }

    private WebResponse render(View view, WebRequest request, @Nullable Viewer viewer) {
        ClusterHealth health = sources.health().get();
        List<Entry> menu = viewer == null
                ? List.of()
                : Stream.of(
                                Map.entry("/", "Overview"),
                                Map.entry("/topics", "Topics"),
                                Map.entry("/groups", "Groups"),
                                Map.entry("/transactions", "Transactions"))
                        .map(one -> new Entry(
                                one.getKey(), one.getValue(), one.getKey().equals(view.section())))
                        .toList();
        Frame frame = new Frame(
                view,
                Templates.render(view.template(), view.model()),
                menu,
                health.nodeId(),
                viewer != null && logins.areNeeded()
                        ? DisplayFormat.brief(viewer.caller().user())
                        : "",
                NOTICES.getOrDefault(request.field(NOTICE_FIELD), ""),
                viewer != null && health.controllerId() < 0);
        return WebResponse.of(
                view.status(),
                "text/html; charset=utf-8",
                Templates.render("frame", frame).getBytes(UTF_8));
    }
}
