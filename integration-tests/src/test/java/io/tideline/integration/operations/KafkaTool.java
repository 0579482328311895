package io.tideline.integration.operations;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.utils.internals.Exit;

/** Runs one of Kafka's command-line tools inside this JVM. */
record KafkaTool(Main main, String bootstrapServers) {
    interface Main {
        void run(String[] arguments) throws Exception;
    }

    /** An error, so that no tool takes it for a failure of its own. */
    private static final class Exited extends Error {
        private static final long serialVersionUID = 1L;
    }

    /** Returns what the tool printed, and fails unless its status is 0. The arguments are split at spaces. */
    String run(String arguments) throws Exception {
        PrintStream realOut = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        List<Integer> statuses = new ArrayList<>();
        Exit.setExitProcedure((status, message) -> {
            statuses.add(status);
            throw new Exited();
        });
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            main.run(("--bootstrap-server " + bootstrapServers + " " + arguments).split(" ", -1));
        } catch (Exited exited) {
            assertThat(statuses.get(0)).as("The status after: %s", printed).isZero();
        } finally {
            System.setOut(realOut);
            Exit.resetExitProcedure();
        }
        return printed.toString(UTF_8);
    }
}
