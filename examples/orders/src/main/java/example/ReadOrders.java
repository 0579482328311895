package example;

import io.tideline.client.Consumer;
import io.tideline.client.Deserializer;
import io.tideline.client.ReceivedRecord;
import io.tideline.client.Tideline;
import java.time.Duration;

/** Reads orders with three threads in one group, until Ctrl-C. Arguments: the cluster's address, and the topic. */
public final class ReadOrders {
    private static final int THREADS = 3;

    private ReadOrders() {}

    public static void main(String[] args) {
        String address = args.length > 0 ? args[0] : "127.0.0.1:9092";
        String topic = args.length > 1 ? args[1] : "orders";

        Tideline tideline = Tideline.connect(address);
        // Each consumer then commits and leaves the group, and its loop ends.
        Runtime.getRuntime().addShutdownHook(new Thread(tideline::close));

        for (int i = 1; i <= THREADS; i++) {
            // By default a new group starts at the earliest offset, and commits automatically.
            Consumer<String, String> consumer = tideline.consumer(Deserializer.string(), Deserializer.string())
                    .group(topic + "-readers")
                    .build();
            consumer.subscribe(topic);
            new Thread(() -> read(consumer), "reader-" + i).start();
        }
    }

    private static void read(Consumer<String, String> consumer) {
        while (consumer.isOpen()) {
            for (ReceivedRecord<String, String> order : consumer.poll(Duration.ofSeconds(1))) {
                System.out.println("%s partition=%d offset=%d %s %s"
                        .formatted(
                                Thread.currentThread().getName(),
                                order.partition(),
                                order.offset(),
                                order.key(),
                                order.value()));
            }
        }
    }
}
