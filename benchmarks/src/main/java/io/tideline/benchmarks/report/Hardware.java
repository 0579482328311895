package io.tideline.benchmarks.report;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;

/** Describes the machine, without which the figures mean little. */
public final class Hardware {
    private Hardware() {}

    public static String describe(Path dataFolder) throws IOException {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        return "%d cores (%s), %d GiB of memory, %s, %s %s, Java %s"
                .formatted(
                        system.getAvailableProcessors(),
                        processor().orElse(system.getArch()),
                        Math.round(system.getTotalMemorySize() / (double) (1 << 30)),
                        Files.getFileStore(dataFolder).type(),
                        system.getName(),
                        system.getVersion(),
                        System.getProperty("java.version"));
    }

    private static Optional<String> processor() throws IOException {
        Path cpuInfo = Path.of("/proc/cpuinfo");
        if (!Files.exists(cpuInfo)) {
            return Optional.empty();
        }
        return Files.readAllLines(cpuInfo).stream()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst();
    }
}
