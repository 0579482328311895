package io.tideline.console;

import io.tideline.broker.http.WebRequest;
import io.tideline.broker.http.WebResponse;
import io.tideline.console.Action.Field.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Takes an action from its form, through a confirmation, to its result. An error shows the form again as it was filled
 * in.
 */
final class Dialog {
    static final String STEP = "step";

    /** Exactly one of the four flags is set. */
    private record Input(
            Action.Field field,
            String value,
            boolean first,
            boolean line,
            boolean lines,
            boolean select,
            boolean checkbox) {
        static Input of(Action.Field field, String value, boolean first) {
            Kind kind = field.kind();
            return new Input(
                    field,
                    value,
                    first,
                    kind == Kind.LINE,
                    kind == Kind.LINES,
                    kind == Kind.SELECT,
                    kind == Kind.CHECKBOX);
        }
    }

    private record Form(
            String title,
            String path,
            String address,
            String backHref,
            String problem,
            List<HiddenField> hidden,
            List<Input> inputs,
            boolean hasInputs) {}

    private record Question(
            String title,
            String path,
            String address,
            String backHref,
            Action.Plan plan,
            List<HiddenField> hidden,
            boolean hasInputs) {}

    private Dialog() {}

    static WebResponse step(Action action, Viewer viewer, Function<View, WebResponse> show) {
        WebRequest request = viewer.request();
        action.requireRights();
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
            List<HiddenField> hidden = new ArrayList<>(echo(
                    Stream.concat(action.subjects().stream(), fields.stream().map(Action.Field::name)), request));
            plan.settled().forEach((name, value) -> hidden.add(new HiddenField(name, value)));
            return show.apply(new View(
                    "confirm",
                    action.title(),
                    "",
                    0,
                    new Question(
                            action.title(),
                            request.path(),
                            addressOf(action, request),
                            action.backHref(),
                            plan,
                            hidden,
                            !fields.isEmpty())));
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
                        throw ProblemException.badInput("Write each line as name=value, which “%s” is not."
                                .formatted(DisplayFormat.brief(line)));
                    }
                    return Map.entry(parts[0].strip(), parts[1].strip());
                })
                .toList();
    }

    private static View form(Action action, List<Action.Field> fields, WebRequest request, String problem) {
        List<HiddenField> hidden = new ArrayList<>(echo(action.subjects().stream(), request));
        List<Input> inputs = new ArrayList<>();
        for (Action.Field field : fields) {
            String value = request.fields().containsKey(field.name()) ? request.field(field.name()) : field.initial();
            if (field.kind() == Kind.HIDDEN) {
                hidden.add(new HiddenField(field.name(), value));
            } else {
                inputs.add(Input.of(field, value, inputs.isEmpty()));
            }
        }
        return new View(
                "form",
                action.title(),
                "",
                0,
                new Form(
                        action.title(),
                        request.path(),
                        addressOf(action, request),
                        action.backHref(),
                        problem,
                        hidden,
                        inputs,
                        !inputs.isEmpty()));
    }

    /**
     * The address of the empty form. The browser's history gets this in place of a POST, which it could only send
     * again.
     */
    private static String addressOf(Action action, WebRequest request) {
        return Links.to(
                request.path(),
                action.subjects().stream()
                        .flatMap(name -> Stream.of(name, request.field(name)))
                        .toArray());
    }

    private static List<HiddenField> echo(Stream<String> names, WebRequest request) {
        return names.map(name -> new HiddenField(name, request.field(name))).toList();
    }
}
