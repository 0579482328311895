package io.tideline.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.metadata.topic.TopicConfig;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CleanupDisplayTest {

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "delete         | 604800000 | -1      | Deleted after 7 days",
                "delete         | 216000000 | 2000000 | Deleted after 60 hours or past 2.0 MB a partition",
                "delete         | -1        | 500     | Deleted past 500 B a partition",
                "delete         | -1        | -1      | Kept for ever",
                "compact        | 60000     | 500     | Compacted",
                "compact,delete | 60000     | -1      | Compacted, and deleted after 1 minute",
                "compact,delete | -1        | -1      | Compacted"
            })
    void itNamesTheLimitsThatApplyAndNoOthers(String policy, String millis, String bytes, String shown) {
        Map<String, String> settings =
                Map.of("cleanup.policy", policy, "retention.ms", millis, "retention.bytes", bytes);

        assertThat(CleanupDisplay.of(TopicConfig.DEFAULTS.cleaning(settings))).isEqualTo(shown);
    }
}
