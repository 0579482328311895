package io.tideline.cli.server;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SupervisorLinkTest {
    private final List<String> events = new ArrayList<>();

    @Test
    void nodeStopsWhenAskedAndTakesOverItsLogIfTheParentThenGoes() {
        watch(new byte[] {SupervisorLink.STOP});

        assertThat(events).containsExactly("stop", "parent goes", "switch log");
    }

    @Test
    void nodeWhoseParentGoesUnannouncedTakesOverItsLogBeforeItStops() {
        watch(new byte[0]);

        assertThat(events).containsExactly("parent goes", "switch log", "stop");
    }

    private void watch(byte[] sent) {
        InputStream end = new FilterInputStream(InputStream.nullInputStream()) {
            @Override
            public void close() {
                events.add("parent goes");
            }
        };
        // A sequence closes each stream when a read reaches its end.
        SupervisorLink.watch(
                new SequenceInputStream(new ByteArrayInputStream(sent), end),
                () -> events.add("stop"),
                () -> events.add("switch log"));
    }
}
