package example;

import io.tideline.client.Producer;
import io.tideline.client.Serializer;
import io.tideline.client.Tideline;

/** Sends 10,000 orders, keyed by customer. Arguments: the cluster's address, and the topic. */
public final class SendOrders {
    private static final int ORDERS = 10_000;
    private static final int CUSTOMERS = 100;

    private SendOrders() {}

    public static void main(String[] args) {
        String address = args.length > 0 ? args[0] : "127.0.0.1:9092";
        String topic = args.length > 1 ? args[1] : "orders";

        try (Tideline tideline = Tideline.connect(address)) {
            Producer<String, String> producer =
                    tideline.producer(Serializer.string(), Serializer.string()).build();
            for (int order = 0; order < ORDERS; order++) {
                // The orders of one customer share a partition, and so stay in order.
                producer.send(topic, "customer-" + order % CUSTOMERS, "order-" + order);
            }
            // Waits for every acknowledgement, and throws if one did not come.
            producer.flush();
            System.out.println("Sent " + ORDERS + " orders to " + topic);
        }
    }
}
