import io.tideline.testkit.TestCluster;
import java.util.Map;
import org.slf4j.LoggerFactory;

/** A project that logs, and whose test kills a voter. */
public class LoggingProgram {
    public static void main(String[] arguments) {
        try (TestCluster cluster = TestCluster.builder().start()) {
            cluster.kill(cluster.controller() % 3 + 1);
            cluster.createTopic("orders", 1, 2, Map.of());
            LoggerFactory.getLogger("shop").info("the shop's own line");
            LoggerFactory.getLogger("io.tideline.client.Producer").info("the client's own line");
            java.util.logging.Logger.getLogger("org.apache.ratis.thirdparty.io.grpc").warning("a warning of gRPC's");
        }
    }
}
