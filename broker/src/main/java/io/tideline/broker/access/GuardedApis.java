package io.tideline.broker.access;

import io.tideline.broker.listener.ApiHandler;
import io.tideline.broker.listener.ApiTable;
import io.tideline.broker.listener.Exchange;
import io.tideline.protocol.wire.Api;
import io.tideline.protocol.wire.Message;

/** Registers APIs in a node's {@link ApiTable}. It accepts no handler without its authorization. */
public final class GuardedApis {
    /** A handler that authorizes by itself, because the checks cannot be separated from its work. */
    @FunctionalInterface
    public interface CheckingHandler<RequestT extends Message, ResponseT extends Message> {
        /** See {@link ApiHandler#handle}. */
        void handle(RequestT request, Rights rights, Exchange<ResponseT> exchange);
    }

    private final ApiTable table;
    private final Authorizer authorizer;

    public GuardedApis(ApiTable table, Authorizer authorizer) {
        this.table = table;
        this.authorizer = authorizer;
    }

    public <RequestT extends Message, ResponseT extends Message> GuardedApis serve(
            Api<RequestT, ResponseT> api, CheckingHandler<RequestT, ResponseT> handler) {
        table.serve(
                api,
                (request, exchange) ->
                        handler.handle(request, authorizer.rightsOf(exchange.caller(), api.name()), exchange));
        return this;
    }

    /** Not for an API that carries record buffers, which a guard would not release. */
    public <RequestT extends Message, ResponseT extends Message> GuardedApis serve(
            Api<RequestT, ResponseT> api, Guard<RequestT, ResponseT> guard, ApiHandler<RequestT, ResponseT> handler) {
        return serve(api, guarded(guard, handler));
    }

    public static <RequestT extends Message, ResponseT extends Message> CheckingHandler<RequestT, ResponseT> guarded(
            Guard<RequestT, ResponseT> guard, ApiHandler<RequestT, ResponseT> handler) {
        return (request, rights, exchange) -> follow(
                rights.areUnlimited() ? new AuthorizationResult.Open<>(request) : guard.admit(request, rights),
                handler,
                exchange);
    }

    /**
     * Resolves topic ids to names before the guard, which authorizes by name. Unlike a guard, it runs for every caller.
     */
    public static <RequestT extends Message, ResponseT extends Message> CheckingHandler<RequestT, ResponseT> resolved(
            Guard<RequestT, ResponseT> resolver, CheckingHandler<RequestT, ResponseT> next) {
        return (request, rights, exchange) ->
                follow(resolver.admit(request, rights), (named, inner) -> next.handle(named, rights, inner), exchange);
    }

    private static <RequestT extends Message, ResponseT extends Message> void follow(
            AuthorizationResult<RequestT, ResponseT> result,
            ApiHandler<RequestT, ResponseT> handler,
            Exchange<ResponseT> exchange) {
        if (result instanceof AuthorizationResult.Open<RequestT, ResponseT> open) {
            handler.handle(open.request(), exchange);
        } else if (result instanceof AuthorizationResult.Amended<RequestT, ResponseT> amended) {
            handler.handle(amended.request(), new AmendingExchange<>(exchange, amended.amend()));
        } else {
            exchange.respond(((AuthorizationResult.Barred<RequestT, ResponseT>) result).response());
        }
    }
}
