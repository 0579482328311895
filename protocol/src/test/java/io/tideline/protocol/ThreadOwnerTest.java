package io.tideline.protocol;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import org.junit.jupiter.api.Test;

class ThreadOwnerTest {
    private final ThreadOwner owner = new ThreadOwner("the journal");

    @Test
    void firstThreadToCheckOwnsTheState() throws InterruptedException {
        checkOnThread("journal-writer");

        assertThatIllegalStateException()
                .isThrownBy(owner::check)
                .withMessageEndingWith("used the journal, which thread journal-writer owns");
    }

    @Test
    void releasedStateGoesToTheNextThreadThatChecks() throws InterruptedException {
        checkOnThread("recovery");
        owner.release();

        assertThatNoException().isThrownBy(owner::check);
        assertThatNoException().isThrownBy(owner::check);
    }

    private void checkOnThread(String name) throws InterruptedException {
        Thread thread = new Thread(owner::check, name);
        thread.start();
        thread.join();
    }
}
