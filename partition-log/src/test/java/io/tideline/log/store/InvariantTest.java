package io.tideline.log.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tideline.log.fake.Batches;
import io.tideline.log.fake.MemoryDisk;
import io.tideline.log.fake.TaskQueue;
import io.tideline.log.fake.TestStore;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Misuse of a store is stopped before it reaches the disk. */
class InvariantTest {
    private final MemoryDisk disk = new MemoryDisk();
    private final TestStore node = TestStore.open(disk, new Random(1));
    private final ReplicaLog log = node.store.create(Batches.orders(0));

    @Test
    void onlyTheEventLoopAppends() {
        assertThatThrownBy(() -> onAnotherThread(() -> Batches.append(log, 0, Batches.of("first"))))
                .hasMessageContaining("thread another used the log store");

        assertThat(log.state().endOffset()).isZero();
    }

    @Test
    void onlyItsIoThreadWritesAReplicasFiles() {
        node.checkpoint();
        node.store.delete(log);
        TaskQueue.drain(List.of(node.loop, node.journal));

        onAnotherThread(() -> TaskQueue.drain(node.ioThreads));

        assertThat(node.failures).singleElement().asString().contains("thread another used a replica's files");
    }

    @Test
    void aChangeToADeletedLogNeverReachesTheJournal() {
        node.store.delete(log);

        assertThatThrownBy(() -> Batches.append(log, 0, Batches.of("late"))).hasMessageContaining("a deleted log");

        node.settle();
        assertThat(TestStore.open(disk, new Random(2)).lostRecords).isFalse();
    }

    private static void onAnotherThread(Runnable task) {
        CompletableFuture.runAsync(task, work -> new Thread(work, "another").start())
                .join();
    }
}
