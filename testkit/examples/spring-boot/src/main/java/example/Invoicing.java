package example;

import org.apache.kafka.clients.admin.NewTopic;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.TopicBuilder;
import org.springframework.messaging.handler.annotation.SendTo;

/** Writes an invoice for each order. */
@SpringBootApplication
public class Invoicing {
    public static void main(String[] arguments) {
        SpringApplication.run(Invoicing.class, arguments);
    }

    @Bean
    NewTopic orders() {
        return TopicBuilder.name("shop.orders").build();
    }

    @Bean
    NewTopic invoices() {
        return TopicBuilder.name("shop.invoices").build();
    }

    @KafkaListener(topics = "shop.orders", groupId = "shop.invoicing")
    @SendTo("shop.invoices")
    String invoice(String order) {
        return "invoice for " + order;
    }
}
