package io.tideline.coordinator.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Only the shard's loop, which here is the test's thread, may use the coordinators. */
class CoordinatorThreadTest {
    private final CoordinatorNode node = new CoordinatorNode();

    @Test
    void anotherThreadCannotLookUpACoordinator() {
        assertRefusedOffTheLoop(() -> node.groups.with("readers", coordinator -> {}, error -> {}));
    }

    @Test
    void anotherThreadCannotUseACoordinatorThatTheLoopHasFound() {
        List<GroupCoordinator> found = new ArrayList<>();
        node.groups.with("readers", found::add, error -> {});
        assertThat(found).hasSize(1);

        assertRefusedOffTheLoop(() -> found.get(0).views().describe("readers"));
    }

    private static void assertRefusedOffTheLoop(Runnable call) {
        assertThatThrownBy(CompletableFuture.runAsync(call, task -> new Thread(task, "stranger").start())::join)
                .hasMessageContaining("thread stranger used the coordinators of __consumer_offsets");
    }
}
