package io.tideline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.cli.shell.Shell;
import java.io.OutputStream;
import java.io.StringWriter;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class MainTest {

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
            node maintenance              | 'N'
            node decommission two        | 'two'
            node list -b host            | 'host' is not a host and a port
            node -b a:0 list             | 'a:0' is not a host and a port
            topic list --format xml      | 'xml'
            topic list --timeout 5       | such as 500ms
            topic list --timeout 0s      | more than 0
            topic create t --config a    | KEY=VALUE
            topic create t --replicas 0  | must be from 1
            topic alter t                | Say what to alter
            produce t --acks 2           | none of 0, 1, all and -1
            produce t --key-separator=   | neither empty
            produce t --file missing.txt | Cannot read missing.txt
            produce t --format json      | use --input json
            produce t --header trace     | 'trace' is not NAME=VALUE
            produce t --partition -1     | cannot be negative
            produce t --input json --tombstones | its own key and value
            produce t --tombstones --key-separator : | the whole line is the key
            produce t --ignore timestamp | needs --input json
            consume                      | either topics or a --pattern
            consume t --pattern t.*      | either topics or a --pattern
            consume --pattern *.dlq      | near column 1): write .* for any text
            consume t --value-regex ab(c | Unclosed group, near column 4
            consume t --header =x        | has no name
            consume t --key k --group g  | would lose the records
            consume t --last 100001      | from 0 to 100000
            consume t --last 1 --since 1m | mutually exclusive
            consume t --since 1h --until 2h | no time between
            consume t --template a%{vlaue} | at column 2, there is no field 'vlaue', so try 'value'
            consume t --template %{key}%s | at column 7, % starts a field
            consume t --template %{key   | at column 1, a field is not closed
            consume t --template %{key}\\x | at column 7
            consume t --template {value} | no field
            consume t --template %{key} --format json | leave out
            group import g missing.csv   | Cannot read missing.csv
            group delete-offsets g       | --topic
            topic trim t                 | --before-offset
            transaction abort            | either an ID
            transaction abort a --topic t --partition 0 | either an ID
            cluster config --all         | give it a --node
            cluster start --nodes 0 --profile a | not one to run
            topic list --profile a -b h:1 | without --bootstrap-server
            profile add a                | Say which cluster
            consume t --offset 1 --since 1m | mutually exclusive
            consume t --since 2030-01-31 | with its zone
            consume t --max-messages -1  | cannot be negative
            group reset g                | --to-earliest
            cluster elect-leaders --partition 1 | needs a --topic
            topic list --config missing  | Cannot read missing: there is no such file
            topic list --config a=b      | takes a client file
            cluster start --nodes 0 --config a | a client's file
            user hash User:alice         | without 'User:'
            user hash alice              | No password was given
            user hash alice hunter2      | never an argument
            user add alice --password=hunter2 | never an argument
            acl add --user a --topic t   | --producer, --consumer or --operation
            acl add --user a --topic t* --producer | --prefix takes the start
            acl add --user a --group g --producer  | needs no right on a group
            acl add --user a --topic t --operation reed | no operation 'reed'
            acl add --user a --topic t --consumer --host web1 | an IP address
            acl remove --yes             | Say which
            quota set --user a           | --produce or --consume
            quota set --produce 1MB      | Say whose
            quota set --user a --produce 10Mb | such as 50000
            quota set --user a --mutations 1.000 | such as 50 or 0.25
            quota set --user a --connections 5 | is for an IP address
            quota set --user a --ip 127.0.0.1 --connections 5 | either for an IP address
            bench --records 0            | at least 1
            """)
    void badArgumentsGetOneLine(String arguments, String explanation) {
        Run run = Run.of(arguments.split(" ", -1));

        assertThat(run.status()).isEqualTo(2);
        assertThat(run.err()).hasLineCount(1).contains(explanation).doesNotContain("hunter2");
        assertThat(run.out()).isEmpty();
    }

    @Test
    void noArgumentsListsTheCommands() {
        assertThat(Run.of().status()).isEqualTo(2);
        assertThat(Run.of().err()).contains("Usage: tideline", "server", "cluster");
    }

    @Test
    void everyHelpHasExamplesOfItsOwnThatParse() {
        List<String> names = namesUnder(tree()).toList();

        assertThat(names).hasSizeGreaterThan(30).allSatisfy(name -> {
            Run help = Run.of((name + " --help").substring("tideline ".length()).split(" ", -1));
            assertThat(help.out()).contains("--bootstrap-server");
            List<String> examples = help.out()
                    .lines()
                    .dropWhile(line -> !line.equals("Examples:"))
                    .skip(1)
                    .toList();
            assertThat(examples).as(name).isNotEmpty().allMatch(example -> example.contains(name));
            examples.forEach(example -> tree().parseArgs(example.replaceFirst(".*?tideline ", "")
                    .replaceFirst("( \\|.*|\\))$", "")
                    .split(" ", -1)));
        });
    }

    @Test
    void completionScriptKnowsNestedCommandsAndTheirOptions() {
        assertThat(Run.of("completion").out()).contains("complete -F", "elect-leaders", "--key-separator");
    }

    @Test
    void versionGoesToStandardOutput() {
        assertThat(Run.of("--version").out()).startsWith("tideline ").hasLineCount(1);
    }

    @Test
    void nothingOfKafkasIsOnTheClasspath() {
        assertThat(Main.class.getClassLoader().getResource("org/apache/kafka")).isNull();
    }

    private static CommandLine tree() {
        return Main.commandLine(
                new Shell(Run.surroundings(Map.of(), OutputStream.nullOutputStream(), new StringWriter())), "");
    }

    private static Stream<String> namesUnder(CommandLine command) {
        return Stream.concat(
                Stream.of(command.getCommandSpec().qualifiedName()),
                command.getSubcommands().values().stream().flatMap(MainTest::namesUnder));
    }
}
