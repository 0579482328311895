package io.tideline.protocol;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Random;

/** Spoils valid bytes, and measures what reading them costs. */
public final class Damage {
    private static final byte[] EXTREMES = {0, 1, 0x7F, (byte) 0x80, (byte) 0xFF};
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    private Damage() {}

    /** A copy with a few runs overwritten from {@code from} on, often with what makes a length huge or negative. */
    public static byte[] scramble(byte[] bytes, int from, Random random) {
        byte[] damaged = bytes.clone();
        for (int runs = 1 + random.nextInt(3); runs > 0 && from < damaged.length; runs--) {
            int start = random.nextInt(from, damaged.length);
            int end = Math.min(damaged.length, start + 1 + random.nextInt(5));
            byte fill = random.nextBoolean() ? EXTREMES[random.nextInt(EXTREMES.length)] : (byte) random.nextInt();
            Arrays.fill(damaged, start, end, fill);
        }
        return damaged;
    }

    /** Runs the action twice and measures the second run, so that loading classes does not count. */
    public static long heapBytesAllocatedBy(Runnable action) {
        action.run();
        long before = THREADS.getCurrentThreadAllocatedBytes();
        action.run();
        return THREADS.getCurrentThreadAllocatedBytes() - before;
    }
}
