package io.tideline.console;

import java.util.List;

/** One page of a long list. {@code position} is empty if the list fits on one page. */
record ListPage<T>(List<T> items, String position, String previous, String next) {
    private static final int SIZE = 50;

    static <T> ListPage<T> of(List<T> all, Viewer viewer) {
        int pages = Math.max(1, (all.size() + SIZE - 1) / SIZE);
        int page = (int) Math.min(
                pages, viewer.number("page", "The page", 1, Integer.MAX_VALUE).orElse(1));
        int from = (page - 1) * SIZE;
        int to = Math.min(all.size(), from + SIZE);
        return new ListPage<>(
                all.subList(from, to),
                pages == 1
                        ? ""
                        : "%s–%s of %s"
                                .formatted(
                                        DisplayFormat.number(from + 1L),
                                        DisplayFormat.number(to),
                                        DisplayFormat.number(all.size())),
                page == 1 ? "" : Links.changing(viewer.request(), "page", page - 1),
                page == pages ? "" : Links.changing(viewer.request(), "page", page + 1));
    }
}
