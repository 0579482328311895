package io.tideline.broker.config;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The definition of one key. */
record Setting<T>(String name, SettingSyntax<T> syntax, Default fallback, String doc) {

    /**
     * What applies when the key is not set. It is text, and is checked like anything a user wrote.
     *
     * @param doc the default as the documentation states it, in Markdown
     */
    record Default(String doc, Function<SettingValues, @Nullable String> text) {

        static Default fixed(Object value) {
            return new Default("`" + value + "`", values -> value.toString());
        }

        static Default derived(String doc, Function<SettingValues, @Nullable String> text) {
            return new Default(doc, text);
        }

        static Default unset(String doc) {
            return new Default(doc, values -> null);
        }
    }
}
