package io.tideline.broker.access;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The resources that a request names, split into the authorized ones, which go on to the handler, and error results for
 * the rest.
 */
public record AuthorizedSplit<AskedT, ResultT>(List<AskedT> granted, List<ResultT> refusals) {
    public static <AskedT, ResultT> AuthorizedSplit<AskedT, ResultT> of(
            List<AskedT> asked, Predicate<AskedT> isGranted, Function<AskedT, ResultT> refuse) {
        AuthorizedSplit<AskedT, ResultT> split = new AuthorizedSplit<>(new ArrayList<>(), new ArrayList<>());
        for (AskedT one : asked) {
            if (isGranted.test(one)) {
                split.granted.add(one);
            } else {
                split.refusals.add(refuse.apply(one));
            }
        }
        return split;
    }

    public List<ResultT> after(List<ResultT> results) {
        return Stream.concat(results.stream(), refusals.stream()).toList();
    }

    /**
     * For an API whose response is one list of results. If nothing is authorized, the handler is not called.
     *
     * @param narrow builds a request for only the authorized resources
     */
    public <RequestT, ResponseT> AuthorizationResult<RequestT, ResponseT> pass(
            Function<List<AskedT>, RequestT> narrow,
            Function<ResponseT, List<ResultT>> resultsOf,
            Function<List<ResultT>, ResponseT> respond) {
        return granted.isEmpty()
                ? new AuthorizationResult.Barred<>(respond.apply(refusals))
                : new AuthorizationResult.Amended<>(
                        narrow.apply(granted), response -> respond.apply(after(resultsOf.apply(response))));
    }

    public static <FromT, ToT> List<ToT> each(List<FromT> list, Function<FromT, ToT> convert) {
        return list.stream().map(convert).toList();
    }

    public static <T> List<T> only(List<T> list, Predicate<T> isKept) {
        return list.stream().filter(isKept).toList();
    }
}
