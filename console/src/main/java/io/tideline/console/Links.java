package io.tideline.console;

import io.netty.handler.codec.http.QueryStringEncoder;
import io.tideline.broker.http.WebRequest;

/** The console's URLs. Names go in the query string, where any character can be escaped. */
final class Links {
    private Links() {}

    /** {@code fields} are names and values in turn. Those with no value are left out. */
    static String to(String path, Object... fields) {
        QueryStringEncoder link = new QueryStringEncoder(path);
        for (int i = 0; i < fields.length; i += 2) {
            if (!fields[i + 1].toString().isEmpty()) {
                link.addParam(fields[i].toString(), fields[i + 1].toString());
            }
        }
        return link.toString();
    }

    static String topic(String name) {
        return to("/topic", "topic", name);
    }

    static String group(String id) {
        return to("/group", "group", id);
    }

    /** The page that is being shown, with one field changed. */
    static String changing(WebRequest request, String name, Object value) {
        QueryStringEncoder link = new QueryStringEncoder(request.path());
        request.fields().keySet().stream()
                .filter(field -> !field.equals(name) && !field.equals(Console.NOTICE_FIELD))
                .forEach(field -> link.addParam(field, request.field(field)));
        link.addParam(name, value.toString());
        return link.toString();
    }
}
