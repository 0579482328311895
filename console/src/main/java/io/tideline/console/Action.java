package io.tideline.console;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A change that a user can make from the console, for one request. {@link Dialog} shows its form and asks for
 * confirmation.
 */
interface Action {
    /** An input. {@code initial} is what it holds until the user has sent the form. */
    record Field(String name, String label, String hint, Kind kind, List<SelectOption> choices, String initial) {
        enum Kind {
            LINE,
            LINES,
            SELECT,
            CHECKBOX,
            HIDDEN
        }

        static Field line(String name, String label, String hint) {
            return new Field(name, label, hint, Kind.LINE, List.of(), "");
        }

        static Field lines(String name, String label, String hint) {
            return new Field(name, label, hint, Kind.LINES, List.of(), "");
        }

        static Field select(String name, String label, List<SelectOption> choices) {
            return new Field(name, label, "", Kind.SELECT, choices, "");
        }

        static Field checkbox(String name, String label, String hint) {
            return new Field(name, label, hint, Kind.CHECKBOX, List.of(), "");
        }

        static Field hidden(String name) {
            return new Field(name, "", "", Kind.HIDDEN, List.of(), "");
        }

        Field startingWith(String text) {
            return new Field(name, label, hint, kind, choices, text);
        }
    }

    record Detail(String term, String text) {
        /** The details of the first few items, and then how many more there are. */
        static <T> List<Detail> ofFirst(Collection<T> things, int most, String noun, Function<T, Detail> detail) {
            return Stream.concat(
                            things.stream().limit(most).map(detail),
                            things.size() > most
                                    ? Stream.of(new Detail(
                                            "And", DisplayFormat.count(things.size() - most, "more " + noun)))
                                    : Stream.empty())
                    .toList();
        }
    }

    /**
     * What is about to be done.
     *
     * @param settled hidden fields for whatever must be done exactly as it was shown, and not computed again
     * @param deed performs the action, and returns the link to the page that shows its result
     */
    record Plan(String question, List<Detail> details, Map<String, String> settled, Supplier<String> deed) {}

    /**
     * Throws a {@link ProblemException} if the user lacks the rights, so that the form is not filled in for nothing.
     */
    void requireRights();

    String title();

    /** The page that the user has come from. */
    String backHref();

    /** The names of the fields that identify the action's target, such as a topic. */
    List<String> subjects();

    /** The form's inputs, or none if the action needs only a confirmation. */
    List<Field> fields();

    /** Validates the input and changes nothing. Throws a {@link ProblemException} if the input is invalid. */
    Plan plan();
}
