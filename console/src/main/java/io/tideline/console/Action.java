package io.tideline.console;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Something that a user can have done, as one request sees it. {@link Dialog} asks for it and has it confirmed. */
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
        /** Those of the first things, and then how many more there are. */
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
     * @param settled hidden fields for whatever must be done as it was shown, and not worked out again
     * @param deed returns the link to the page that shows its result
     */
    record Plan(String question, List<Detail> details, Map<String, String> settled, Supplier<String> deed) {}

    /** Throws a {@link ProblemException} if the user may not, before anything has been typed in vain. */
    void requireRights();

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
