package io.tideline.broker.access;

/** Decides how much of a request reaches its handler, and how much of the answer its caller. It runs on the connection's loop. */
@FunctionalInterface
public interface Guard<RequestT, ResponseT> {
    Passage<RequestT, ResponseT> admit(RequestT request, Rights rights);
}
