package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tideline.history.Entry;
import io.tideline.testkit.EmbeddedTideline;
import io.tideline.testkit.SecurityProtocol;
import io.tideline.testkit.TestCluster;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.TestConfiguration;
import org.springframework.kafka.core.KafkaTemplate;

@SpringBootTest
@EmbeddedTideline(security = SecurityProtocol.SASL_SSL, users = "invoicing", connectAs = "invoicing")
class SecuredInvoicingTest {
    /** Beans are made before Spring creates topics and starts listeners, so the application finds its rights in place. */
    @TestConfiguration
    static class Rights {
        Rights(TestCluster cluster) throws ExecutionException, InterruptedException {
            try (Admin admin = Admin.create(cluster.clientProperties())) {
                admin.createAcls(List.of(allow(ResourceType.TOPIC), allow(ResourceType.GROUP)))
                        .all()
                        .get();
            }
        }

        private static AclBinding allow(ResourceType type) {
            return new AclBinding(
                    new ResourcePattern(type, "shop.", PatternType.PREFIXED),
                    new AccessControlEntry("User:invoicing", "*", AclOperation.ALL, AclPermissionType.ALLOW));
        }
    }

    @Autowired
    KafkaTemplate<String, String> kafka;

    @Autowired
    TestCluster cluster;

    @Test
    void invoicesAnOrderAfterItsLeaderHasDied() {
        cluster.kill(cluster.leaderOf("shop.orders", 0));

        kafka.send("shop.orders", "a teapot");

        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(cluster.contents("shop.invoices"))
                        .extracting(Entry::value)
                        .contains("invoice for a teapot"));
    }

    @Test
    void mayNotWriteOutsideTheShop() {
        assertThatThrownBy(() -> kafka.send("payroll", "a raise").join())
                .hasRootCauseInstanceOf(TopicAuthorizationException.class);
    }
}
