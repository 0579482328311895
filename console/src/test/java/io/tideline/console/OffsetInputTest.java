package io.tideline.console;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OffsetInputTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "2030-01-31 14:05",
                "2030-01-31T14:05:00Z",
                "2030-01-31 14:05:00.000",
                "2030-01-31 14:05:00.000 UTC",
                "2030-01-31 16:05 +02:00",
                "2030-01-31t16:05+02:00"
            })
    void aTimeIsReadAsPeopleAndThePagesWriteIt(String text) {
        assertThat(Instant.ofEpochMilli(OffsetInput.timeOf(text))).isEqualTo("2030-01-31T14:05:00Z");
    }

    @Test
    void aDayAloneIsItsStart() {
        assertThat(Instant.ofEpochMilli(OffsetInput.timeOf("2030-01-31"))).isEqualTo("2030-01-31T00:00:00Z");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "yesterday", "01/02/2030", "2030-02-30", "2030-01-31 25:00", "+999999999-01-01"})
    void anythingElseGetsAnExample(String text) {
        assertThatThrownBy(() -> OffsetInput.timeOf(text))
                .isInstanceOf(ProblemException.class)
                .hasMessageContaining("Write it as");
    }
}
