import com.google.protobuf.StringValue;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.Version;
import io.tideline.history.History;
import io.tideline.history.Partition;
import io.tideline.history.Send;
import io.tideline.testkit.TestCluster;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** A project with no JUnit, and with a Kafka client, Netty and protobuf of its own. */
public class UserProgram {
    public static void main(String[] arguments) throws Exception {
        NioEventLoopGroup ownLoops = new NioEventLoopGroup(1);
        ownLoops.submit(() -> PooledByteBufAllocator.DEFAULT.buffer().release()).get();
        StringValue.parseFrom(StringValue.of("own protobuf").toByteArray());
        System.out.println(KafkaProducer.class.getProtectionDomain().getCodeSource().getLocation());
        System.out.println("Netty " + Version.identify().get("netty-common").artifactVersion());
        System.out.println(StringValue.class.getProtectionDomain().getCodeSource().getLocation());

        try (TestCluster cluster = TestCluster.builder().start()) {
            cluster.createTopic("orders", 1);
            History<String> history = new History<>();
            for (String codec : List.of("none", "gzip", "snappy", "lz4", "zstd")) {
                Map<String, Object> settings =
                        Map.of("bootstrap.servers", cluster.bootstrapServers(), "compression.type", codec);
                try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
                    String value = codec.repeat(100);
                    Send send = history.send(codec, new Partition("orders", 0), value);
                    send.acknowledged(producer.send(new ProducerRecord<>("orders", value)).get().offset());
                }
            }
            cluster.powerCut(cluster.leaderOf("orders", 0));
            System.out.println(history.check(cluster.contents("orders")));
        } finally {
            ownLoops.shutdownGracefully();
        }

        Class<?> epoll = Class.forName("io.tideline.shaded.io.netty.channel.epoll.Epoll");
        System.out.println("native transport: " + epoll.getMethod("isAvailable").invoke(null));
    }
}
