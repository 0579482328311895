package io.tideline.harness.cluster;

import io.tideline.harness.process.PortBlock.Ports;
import java.nio.file.Path;

/** Where one node lives: its address and ports, and the folder that stands for its disk. */
public record NodeLayout(int id, boolean voter, String host, Ports ports, Path disk) {
    public String address(int port) {
        return host + ":" + port;
    }
}
