package io.tideline.log.replication;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DigestTest {
    private final List<String> logged = new ArrayList<>();
    private final List<Runnable> timers = new ArrayList<>();
    private final Digest digest = new Digest((task, millis) -> timers.add(task), logged::add, "%d more");

    @Test
    void aThousandLinesAtOnceBecomeSixAndTheNextIsLoggedAgain() {
        IntStream.range(0, 1_000).forEach(line -> digest.add("line " + line));
        timers.remove(0).run();
        digest.add("later");
        timers.remove(0).run();

        assertThat(logged).containsExactly("line 0", "line 1", "line 2", "line 3", "line 4", "995 more", "later");
    }
}
