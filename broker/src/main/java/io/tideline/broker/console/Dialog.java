package io.tideline.broker.console;

import io.tideline.broker.http.WebRequest;
import io.tideline.broker.http.WebResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/** Takes an action from its form, through a question, to its result. A refusal brings the form back as it was filled in. */
final class Dialog {
    private static final String STEP = "step";

    private record Hidden(String name, String value) {}

    private record Input(Action.Field field, String value, boolean select, boolean first) {}

    private record Form(
            String title,
            String path,
            String backHref,
            String problem,
            List<Hidden> hidden,
            List<Input> inputs,
            boolean hasInputs) {}

    private record Question(
            String title, String path, String backHref, Action.Plan plan, List<Hidden> hidden, boolean hasInputs) {}

    private Dialog() {}

    static WebResponse step(Action action, Viewer viewer, Function<View, WebResponse> show) {
        WebRequest request = viewer.request();
        List<Action.Field> fields = action.fields();
        String step = request.isPost() ? request.field(STEP) : "";
        if (!fields.isEmpty() && !step.equals("review") && !step.equals("confirm")) {
            return show.apply(form(action, fields, request, ""));
        }
        try {
            Action.Plan plan = action.plan();
            if (step.equals("confirm")) {
                return WebResponse.redirect(plan.deed().get());
            }
            List<Hidden> hidden = new ArrayList<>(echo(
                    Stream.concat(action.subjects().stream(), fields.stream().map(Action.Field::name)), request));
            plan.settled().forEach((name, value) -> hidden.add(new Hidden(name, value)));
            return show.apply(new View(
                    "confirm",
                    action.title(),
                    "",
                    0,
                    new Question(action.title(), request.path(), action.backHref(), plan, hidden, !fields.isEmpty())));
        } catch (ProblemException problem) {
            return show.apply(form(action, fields, request, Objects.requireNonNull(problem.getMessage()))
                    .withStatus(problem.status()));
        }
    }

    /** What was typed into a text area, where a browser ends each line with CRLF. */
    static String lines(Viewer viewer, String name) {
        return viewer.request().field(name).replace("\r\n", "\n");
    }

    /** The lines of the form NAME=VALUE in a text area. */
    static List<Map.Entry<String, String>> pairs(Viewer viewer, String name) {
        return lines(viewer, name)
                .lines()
                .filter(line -> !line.isBlank())
                .map(line -> {
                    String[] parts = line.split("=", 2);
                    if (parts.length < 2 || parts[0].isBlank()) {
                        throw ProblemException.badInput(
                                "Write each line as name=value, which “%s” is not.".formatted(Shown.brief(line)));
                    }
                    return Map.entry(parts[0].strip(), parts[1].strip());
                })
                .toList();
    }

    private static View form(Action action, List<Action.Field> fields, WebRequest request, String problem) {
        List<Input> inputs = fields.stream()
                .map(field -> new Input(
                        field, request.field(field.name()), !field.choices().isEmpty(), field.equals(fields.get(0))))
                .toList();
        return new View(
                "form",
                action.title(),
                "",
                0,
                new Form(
                        action.title(),
                        request.path(),
                        action.backHref(),
                        problem,
                        echo(action.subjects().stream(), request),
                        inputs,
                        !inputs.isEmpty()));
    }

    private static List<Hidden> echo(Stream<String> names, WebRequest request) {
        return names.map(name -> new Hidden(name, request.field(name))).toList();
    }
}
