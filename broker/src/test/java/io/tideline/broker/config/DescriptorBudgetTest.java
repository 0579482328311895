package io.tideline.broker.config;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DescriptorBudgetTest {
    @ParameterizedTest
    @CsvSource({"1024, 256, 64", "4096, 2560, 128", "24027, 20000, 128", "9223372036854775807, 2147483647, 128"})
    void sharesFollowTheLimit(long limit, int clients, int http) {
        assertThat(new DescriptorBudget(limit).clientConnections()).isEqualTo(clients);
        assertThat(new DescriptorBudget(limit).httpConnections()).isEqualTo(http);
    }

    @Test
    void theKernelAndTheJvmAgreeOnTheLimit() {
        assertThat(DescriptorBudget.ofThisProcess()).isEqualTo(DescriptorBudget.accordingToTheJvm());
    }
}
