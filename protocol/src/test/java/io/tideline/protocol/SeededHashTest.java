package io.tideline.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.tideline.protocol.message.MetadataRequest.MetadataRequestTopic;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SeededHashTest {
    @Test
    void partsOfRequestsWhoseNamesAndIdsCollideDoNot() {
        List<String> names = IntStream.range(0, 1024)
                .mapToObj(bits ->
                        Integer.toBinaryString(1024 + bits).replace("0", "Aa").replace("1", "BB"))
                .toList();
        List<UUID> ids =
                LongStream.range(0, 1024).mapToObj(half -> new UUID(half, half)).toList();
        assertThat(names.stream().map(String::hashCode).distinct()).hasSize(1);
        assertThat(ids.stream().map(UUID::hashCode).distinct()).hasSize(1);

        assertThat(names.stream()
                        .map(name -> new MetadataRequestTopic(ids.get(0), name).hashCode())
                        .distinct())
                .hasSizeGreaterThan(1000);
        assertThat(ids.stream()
                        .map(id -> new MetadataRequestTopic(id, null).hashCode())
                        .distinct())
                .hasSizeGreaterThan(1000);
    }
}
