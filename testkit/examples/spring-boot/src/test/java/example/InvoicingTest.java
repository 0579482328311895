package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tideline.history.Entry;
import io.tideline.testkit.EmbeddedTideline;
import io.tideline.testkit.TestCluster;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.kafka.core.KafkaTemplate;

@SpringBootTest
@EmbeddedTideline
class InvoicingTest {
    @Autowired
    KafkaTemplate<String, String> kafka;

    @Autowired
    TestCluster cluster;

    @Test
    void invoicesAnOrder() {
        kafka.send("shop.orders", "a kettle");

        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(cluster.contents("shop.invoices"))
                        .extracting(Entry::value)
                        .contains("invoice for a kettle"));
    }
}
