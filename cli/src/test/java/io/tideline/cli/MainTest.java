package io.tideline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class MainTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            sever                        | try 'server'
            server one two               | does not take 'two'
            cluster                      | see 'tideline cluster --help'
            cluster start --node 3       | try '--nodes'
            cluster start --nodes three  | 'three'
            cluster start --nodes 0      | --nodes must be from 1 to 100, not 0
            cluster start --nodes 101    | --nodes must be from 1 to 100, not 101
            cluster start --port 65234   | --port must be from 1 to 65233, not 65234
            cluster start --data-dir=    | --data-dir
            node                         | see 'tideline node --help'
            node balance                 | see 'tideline node balance --help'
            node balance stop            | does not take 'stop'
            node maintenance             | 'N'
            node decommission two        | 'two'
            node list --bootstrap host   | 'host' is not a host and a port
            node --bootstrap a:0 list    | 'a:0' is not a host and a port
            node list --bootstrap a:65536 | 'a:65536' is not a host and a port
            """)
    void badArgumentsGetOneLine(String arguments, String explanation) {
        assertThat(run(arguments.split(" ", -1))).isEqualTo(2);

        assertThat(err.toString()).hasLineCount(1).contains(explanation);
        assertThat(out.toString()).isEmpty();
    }

    @Test
    void noArgumentsListsTheCommands() {
        assertThat(run()).isEqualTo(2);

        assertThat(err.toString()).contains("Usage: tideline", "server", "cluster");
    }

    @ParameterizedTest
    @ValueSource(strings = {"server", "cluster start", "node"})
    void helpHasExamples(String command) {
        assertThat(run((command + " --help").split(" ", -1))).isZero();

        assertThat(out.toString()).contains("Examples:", "  tideline " + command);
    }

    @Test
    void versionGoesToStandardOutput() {
        assertThat(run("--version")).isZero();

        assertThat(out.toString()).startsWith("tideline ").hasLineCount(1);
    }

    @Test
    void nothingOfKafkasIsOnTheClasspath() {
        assertThat(Main.class.getClassLoader().getResource("org/apache/kafka")).isNull();
    }

    private int run(String... arguments) {
        return Main.commandLine()
                .setOut(new PrintWriter(out, true))
                .setErr(new PrintWriter(err, true))
                .execute(arguments);
    }
}
