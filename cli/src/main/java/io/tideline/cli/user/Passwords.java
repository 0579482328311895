package io.tideline.cli.user;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tideline.cli.shell.CommandEnvironment;
import io.tideline.cli.shell.CommandFailure;
import io.tideline.cli.shell.Exit;
import io.tideline.cli.shell.Shell;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.ProcessBuilder.Redirect;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.security.SecureRandom;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Gets a new password, in any way but as an argument, which others can see and shells remember. */
final class Passwords {
    private static final int MAX_BYTES = 1024;

    /** Letters and digits need no quoting anywhere. A generated password has more than 128 bits of entropy. */
    private static final String ALPHABET = "abcdefghijkmnopqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789";

    private static final int GENERATED_LENGTH = 24;
    private static final Pattern UNSEEN = Pattern.compile("^[\\h\\p{Cf}]|[\\h\\p{Cf}]$|\\p{Cc}");

    private Passwords() {}

    static String generate() {
        return new SecureRandom()
                .ints(GENERATED_LENGTH, 0, ALPHABET.length())
                .mapToObj(index -> ALPHABET.substring(index, index + 1))
                .collect(Collectors.joining());
    }

    static String read(Shell shell, String user) {
        String password;
        try {
            password = shell.has(CommandEnvironment.Trait.TERMINAL_IN) ? ask(shell, user) : piped(shell);
        } catch (CharacterCodingException e) {
            throw new CommandFailure(Exit.USAGE, "The password is not UTF-8 text.");
        } catch (IOException e) {
            throw new CommandFailure(Exit.REFUSED, "Cannot read the password: " + e.getMessage() + ".");
        }
        CommandFailure.requireUsage(
                !password.isEmpty(), "No password was given: type it on a terminal, or pipe it to standard input.");
        CommandFailure.requireUsage(
                !UNSEEN.matcher(password).find(),
                "A password is one line of UTF-8 with no space at either end, or a client file could not hold it.");
        return password;
    }

    private static String piped(Shell shell) throws IOException {
        byte[] bytes = shell.context().in().readNBytes(MAX_BYTES + 1);
        CommandFailure.requireUsage(bytes.length <= MAX_BYTES, "A password may have " + MAX_BYTES + " bytes.");
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString().replaceAll("^\uFEFF|[\r\n]+\\z", "");
    }

    /** Java's console is of no use here: it is missing as soon as the output is redirected. */
    private static String ask(Shell shell, String user) throws IOException {
        BufferedReader keyboard = new BufferedReader(
                new InputStreamReader(shell.context().in(), CommandEnvironment.CHARSET.newDecoder()));
        Thread onInterrupt = new Thread(() -> setEcho(true));
        Runtime.getRuntime().addShutdownHook(onInterrupt);
        try {
            if (!setEcho(false)) {
                throw new CommandFailure(
                        Exit.REFUSED, "Cannot hide what is typed, as stty fails: pipe the password to standard input.");
            }
            String password = prompt(shell, keyboard, "New password for '%s': ".formatted(user));
            CommandFailure.requireUsage(
                    password.isEmpty() || password.equals(prompt(shell, keyboard, "Again: ")),
                    "The passwords differ. Nothing has been changed.");
            return password;
        } finally {
            setEcho(true);
            Runtime.getRuntime().removeShutdownHook(onInterrupt);
        }
    }

    private static String prompt(Shell shell, BufferedReader keyboard, String question) throws IOException {
        shell.prompt(question);
        String line = Objects.requireNonNullElse(keyboard.readLine(), "");
        shell.say("");
        return line;
    }

    private static boolean setEcho(boolean on) {
        try {
            return new ProcessBuilder("stty", on ? "echo" : "-echo")
                            .redirectInput(Redirect.INHERIT)
                            .start()
                            .onExit()
                            .join()
                            .exitValue()
                    == 0;
        } catch (IOException noSuchProgram) {
            return false;
        }
    }
}
