package io.tideline.console;

import io.netty.handler.codec.http.HttpResponseStatus;

/**
 * A page, ready for its template.
 *
 * @param section the path of the entry in the menu that it belongs to
 * @param refreshMillis how often the browser fetches its live parts again; 0 for never
 */
record View(String template, String title, String section, int refreshMillis, Object model, HttpResponseStatus status) {
    View(String template, String title, String section, int refreshMillis, Object model) {
        this(template, title, section, refreshMillis, model, HttpResponseStatus.OK);
    }

    View withStatus(HttpResponseStatus other) {
        return new View(template, title, section, refreshMillis, model, other);
    }
}
