package io.tideline.broker.console;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** Something that a user can have done, as one request sees it. {@link Dialog} asks for it and has it confirmed. */
interface Action {
    /** An input. It is a select if it has choices. */
    record Field(String name, String label, String hint, boolean multiline, List<Choice> choices) {
        static Field line(String name, String label, String hint) {
            return new Field(name, label, hint, false, List.of());
        }

        static Field lines(String name, String label, String hint) {
            return new Field(name, label, hint, true, List.of());
        }
    }

    record Detail(String term, String text) {}

    /**
     * What is about to be done.
     *
     * @param settled hidden fields for whatever must be done as it was shown, and not worked out again
     * @param deed returns the link to the page that shows its result
     */
    record Plan(String question, List<Detail> details, Map<String, String> settled, Supplier<String> deed) {}

    String title();

    /** The page that the user has come from. */
    String backHref();

    /** The names of the fields that say what the action is on. */
    List<String> subjects();

    /** None if there is only the question to ask. */
    List<Field> fields();

    /** Changes nothing. Throws a {@link ProblemException} if the input will not do. */
    Plan plan();
}
